//! What the importers of xpk's and gcluster's command lines share.

use std::collections::BTreeSet;

use super::json::{name, put};
use crate::base::json::{Value, json};
use crate::base::units::whole_number;
use crate::base::wording::{Invalid, quoted};

/// The words of a command line, which may be given as one argument.
pub fn words(arguments: &[String], tool: &str, example: &str) -> Result<Vec<String>, Invalid> {
    let unclosed = || Invalid::new(format!("the {tool} command line has a quote that is never closed"), example);
    match arguments {
        [line] => shlex::split(line).ok_or_else(unclosed),
        words => Ok(words.to_vec()),
    }
}

/// The flags of one command. Reading a flag uses it up, so that what is left had no effect.
pub struct Flags {
    pub pathways: bool,
    pub given: Vec<(&'static str, String)>,
}

impl Flags {
    pub fn new(given: Vec<(&'static str, String)>) -> Self {
        Self { pathways: false, given }
    }

    pub fn all(&mut self, flag: &str) -> Vec<String> {
        let taken = self.given.extract_if(.., |(given, _)| *given == flag);
        taken.map(|(_, value)| value).collect()
    }

    /// The last value wins.
    pub fn text(&mut self, flag: &str) -> Option<String> {
        self.all(flag).pop()
    }

    pub fn switch(&mut self, flag: &str) -> bool {
        self.text(flag).is_some()
    }

    /// Uses up a flag whose meaning the spec has already.
    pub fn discard(&mut self, flag: &str) {
        self.given.retain(|(given, _)| *given != flag);
    }

    pub fn number(&mut self, flag: &str) -> Result<Option<u32>, Invalid> {
        let parse = |text: String| {
            whole_number(text.trim()).ok_or_else(|| {
                let message = format!("`{flag}` takes a whole number, not {}", quoted(&text));
                Invalid::new(message, format!("for example, `{flag}=2`"))
            })
        };
        self.text(flag).map(parse).transpose()
    }

    /// A flag's value, without using it up.
    pub fn peek(&self, flag: &str) -> Option<&str> {
        let last = self.given.iter().rfind(|(given, _)| *given == flag);
        last.map(|(_, value)| value.as_str())
    }
}

/// Moves flags into a spec.
pub struct Translator {
    tool: &'static str,
    pub flags: Flags,
    pub spec: Value,
    pub notes: Vec<String>,
}

impl Translator {
    pub fn new(tool: &'static str, flags: Flags) -> Self {
        Self { tool, flags, spec: json!({}), notes: Vec::new() }
    }

    /// The spec and the notes. Each flag that is left gets a note, with what to do `instead`.
    pub fn finish(mut self, instead: fn(&str) -> &'static str) -> (Value, Vec<String>) {
        let unused: BTreeSet<_> = self.flags.given.iter().map(|(flag, _)| *flag).collect();
        self.notes.extend(unused.into_iter().map(|flag| format!("`{flag}` is left out: {}", instead(flag))));
        (self.spec, self.notes)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        put(&mut self.spec, &key.split('.').collect::<Vec<_>>(), value);
    }

    pub fn copy(&mut self, flag: &str, key: &str) {
        let value = self.flags.text(flag).filter(|value| !value.is_empty());
        self.set(key, value);
    }

    pub fn copy_or(&mut self, flag: &str, key: &str, default: &str) {
        self.set(key, default);
        self.copy(flag, key);
    }

    pub fn required(&mut self, flag: &str) -> Result<String, Invalid> {
        let missing = || Invalid::new(format!("`{flag}` is missing"), format!("{} requires it too; add it", self.tool));
        self.flags.text(flag).ok_or_else(missing)
    }

    /// Copies each `NAME=VALUE` of a repeated flag into a table of variables.
    pub fn variables_from(&mut self, flag: &str, table: &[&str]) -> Result<(), Invalid> {
        for assignment in self.flags.all(flag) {
            let malformed =
                || Invalid::new(format!("{} in `{flag}` has no `=`", quoted(&assignment)), "write NAME=VALUE");
            let (name, value) = assignment.split_once('=').ok_or_else(malformed)?;
            put(&mut self.spec, &[table, &[name]].concat(), value);
        }
        Ok(())
    }

    pub fn scheduler(&mut self, flag: &str) {
        match self.flags.text(flag).as_deref() {
            None | Some("default-scheduler") => {}
            // Not a scheduler's name, but the gate that GKE's topology daemon lifts.
            Some(gate @ "gke.io/topology-aware-auto") => {
                let gate = format!("{gate}-{}", name(&self.spec));
                self.set("patch.pod.schedulingGates", json!([{ "name": gate }]));
            }
            Some(scheduler) => self.set("scheduler", scheduler),
        }
    }

    /// Both tools default to Google's untagged images.
    pub fn pathways_image(&mut self, flag: &str, key: &str, image: &str) {
        self.copy_or(flag, key, &format!("us-docker.pkg.dev/cloud-tpu-v2-images/pathways/{image}"));
    }

    /// Both tools ask for 95% of a CPU machine.
    pub fn fill_cpus(&mut self, cpus: u32) {
        self.set("resources.cpu", (cpus.saturating_mul(95) / 100).max(1));
    }
}

//! Writes a spec for a manifest, a cluster's objects, or an xpk or gcluster command line, and compiles it to check it.

mod cluster;
mod command_line;
mod differences;
mod gcluster;
mod json;
mod manifest;
mod own_name;
mod shell_options;
pub mod template;
mod toml_writer;
mod xpk;

use std::collections::BTreeSet;

use crate::base::json::Value;
use crate::base::source::NoFiles;
use crate::base::units::Duration;
use crate::base::wording::Invalid;
use crate::compile::{Compilation, Input, Request, Root, compile};
use crate::ir::HEAD_JOB;

pub use cluster::{NAMESPACE, NODE, import as from_cluster, is_cluster};
pub use manifest::import as from_manifests;

pub struct Imported {
    pub spec: String,
    /// What was mended, skipped or changed, for the user to read. A note may have several lines.
    pub notes: Vec<String>,
    /// The result of compiling `spec`. Any error in it is a fault of the input.
    pub compilation: Compilation,
}

impl Imported {
    fn of(spec: &Value, notes: Vec<String>) -> Self {
        let spec = toml_writer::write(spec).text;
        Self { compilation: compile_spec(&spec), spec, notes }
    }
}

/// What `--env-file` reads.
pub trait Surroundings {
    fn file(&self, path: &str) -> Result<String, Invalid>;
    fn variable(&self, name: &str) -> Option<String>;
}

pub fn from_xpk(arguments: &[String], outside: &dyn Surroundings) -> Result<Imported, Invalid> {
    let (mut spec, notes) = xpk::translate(arguments, outside)?;
    toml_writer::escape_expressions(&mut spec);
    Ok(Imported::of(&spec, notes))
}

pub fn from_gcluster(arguments: &[String]) -> Result<Imported, Invalid> {
    let (mut spec, mut notes) = gcluster::translate(arguments)?;
    toml_writer::escape_expressions(&mut spec);
    if let Some(note) = own_name::follow(&mut spec, vec![gcluster::JOB, HEAD_JOB]) {
        notes.push(note);
    }
    Ok(Imported::of(&spec, notes))
}

/// What to do instead, if a file that was given as a manifest is a script that launches a job with another tool.
pub fn launch_script(text: &str) -> Option<Invalid> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words: Vec<_> = code.flat_map(str::split_whitespace).filter(|word| *word != "\\").collect();
    let (tool, command) = words.windows(3).find_map(|words| match words {
        [program, "workload", verb] if program.contains("xpk") && verb.starts_with("create") => {
            Some(("xpk", "workload create"))
        }
        [program, "job", "submit"] if program.contains("gcluster") => Some(("gcluster", "job submit")),
        _ => None,
    })?;
    Some(Invalid::new(
        format!("this is not a manifest, but a script that runs `{tool} {command}`"),
        format!("in the script, put `pwc import --{tool} --` in place of `{tool}`, and run it to print the spec"),
    ))
}

fn compile_spec(text: &str) -> Compilation {
    let root = Root::Bytes { name: "<imported spec>".into(), bytes: text.into() };
    let request = Request { inputs: vec![Input::named(root)], ..Request::default() };
    compile(&NoFiles, &request)
}

fn duration(seconds: u32) -> Value {
    Duration::from_seconds(seconds).to_string().into()
}

/// The value of `restart_on_exit_codes`, with runs written as ranges.
fn exit_codes(codes: &BTreeSet<u32>) -> Value {
    let codes: Vec<_> = codes.iter().copied().collect();
    let runs = codes.chunk_by(|a, b| a.checked_add(1) == Some(*b));
    let spelled = runs.flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first}-{last}").into()],
        short => short.iter().map(|&code| Value::from(code)).collect(),
    });
    spelled.collect()
}

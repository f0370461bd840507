//! The variables that xpk gives to GPU and CPU jobs, where pwc's are missing or mean something else.

use super::Translator;
use crate::base::json::json;
use crate::base::wording::list;
use crate::hardware::Hardware;
use crate::import::json::{entries, put, text};
use crate::ir::text::{references, substitute};

/// xpk's name for its one replicated job.
const JOB: &str = "slice-job";
const ADDRESS: &str = "JAX_COORDINATOR_ADDRESS";
const JOB_NAME: &str = "REPLICATED_JOB_NAME";

impl Translator {
    pub(super) fn variables(&mut self, hardware: Hardware, command: &str) {
        if self.flags.pathways {
            return;
        }
        let address = if self.spec["env"]["MASTER_ADDR"].is_null() {
            "$(MASTER_ADDR)".to_owned()
        } else {
            format!("$(JOBSET_NAME)-{JOB}-0-0.$(JOBSET_NAME)")
        };
        let (mut always, mut if_mentioned) = (vec![(ADDRESS, address)], vec![(JOB_NAME, JOB.to_owned())]);
        match hardware {
            Hardware::Gpu(machine) => {
                let network = machine.network.map_or("fastrak", |network| network.name);
                if_mentioned.extend([("USE_GPUDIRECT", network.to_owned()), ("COMMAND", as_text(command))]);
            }
            // Programs work out their rank from these two. All the machines are in one Job here.
            Hardware::Cpu(_) => {
                always.extend([("JOB_INDEX", "0".to_owned()), ("PROCESSES_IN_JOB", "$(NNODES)".to_owned())])
            }
            _ => (always, if_mentioned) = (Vec::new(), Vec::new()),
        }

        let is_free = |(name, _): &(&str, String)| self.spec["env"][*name].is_null();
        always.retain(is_free);
        if_mentioned.retain(is_free);
        let (mentioned, left_out): (Vec<_>, Vec<_>) =
            if_mentioned.into_iter().partition(|(name, _)| self.mentions(name));
        for (name, value) in always.into_iter().chain(mentioned) {
            put(&mut self.spec, &["env", name], value);
        }
        if !left_out.is_empty() {
            self.notes.push(format!(
                "xpk also sets {}, which the command does not mention; add to `env` any that your program reads",
                list(left_out.iter().map(|(name, _)| name), "and")
            ));
        }
        // Peers are addressed through the replicated job's name.
        if self.spec["env"][JOB_NAME] == JOB || self.spec.to_string().contains(&format!("-{JOB}-")) {
            put(&mut self.spec, &["groups", JOB], json!({}));
        }
    }

    /// Whether the command or a variable's value has this name as a word.
    fn mentions(&self, name: &str) -> bool {
        let values = entries(&self.spec["env"]).map(|(_, value)| value);
        values
            .chain([&self.spec["command"]])
            .flat_map(|value| text(value).split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
            .any(|word| word == name)
    }
}

/// A script as a variable's value, with each `$(NAME)` left for the shell.
fn as_text(script: &str) -> String {
    let names: std::collections::BTreeSet<_> = references(script).collect();
    names.into_iter().fold(script.to_owned(), |text, name| substitute(&text, name, &format!("$$({name})")))
}

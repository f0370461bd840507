//! What a container runs: a script that a shell reads, or a list of words that nothing reads but the program.

mod invocation;
mod lines;
mod misread;
mod script;
mod typography;
mod words;

pub use invocation::{Invocation, file_name};
pub use script::leading_name;

use crate::base::diagnostic::Sink;
use crate::k8s::view::{Cursor, PROBES};

pub fn check(container: Cursor, main: &Invocation, sink: &mut Sink) {
    let lifecycle = container.get("lifecycle");
    let hooks = ["postStart", "preStop"].into_iter().filter_map(|hook| lifecycle.get_if_set(hook));
    let handlers = PROBES.into_iter().filter_map(|probe| container.get_if_set(probe)).chain(hooks);
    let others = Vec::from_iter(handlers.map(Invocation::of_handler));
    for invocation in others.iter().chain([main]) {
        match &invocation.script {
            Some(script) => script::check(script, sink),
            None => words::check(invocation, sink),
        }
    }
    if let Some(script) = &main.script {
        script::check_end(script, sink);
    }
}

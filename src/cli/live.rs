//! The commands that reach a cluster, all through the user's kubectl.

mod apply;
mod connect;
mod delete;
mod dependencies;
mod interrupt;
mod inventory;
mod kubectl;
mod list;
mod logs;
mod objects;
mod observe;
mod owners;
mod removal;
mod run;
mod selection;
mod survey;
mod wait;
mod watch;
mod why;

pub use apply::Apply;
pub use delete::Delete;
pub use inventory::inventory;
pub use kubectl::Kubectl;
pub use list::List;
pub use logs::Logs;
pub use run::Run;
pub use wait::Wait;
pub use why::Why;

use super::{Failure, streams};
use crate::base::wording::printable;
use kubectl::KubectlError;

/// Who owns the fields that `pwc apply` sets, as the server records it.
const FIELD_MANAGER: &str = "pwc";

impl From<KubectlError> for Failure {
    fn from(error: KubectlError) -> Self {
        Self::with_status(error.exit_status(), error.to_string())
    }
}

/// A line on standard error, which may hold the server's words.
fn say(line: &str) {
    streams::eprint(&format!("{}\n", printable(line)));
}

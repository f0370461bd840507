//! The spec while it is being worked out.

use super::workload::WorkloadDraft;
use crate::base::json::Value;

/// How much of a manifest is read as pwc's features.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Idiomatic,
    /// Pathways and GPU network stacks are imported as ordinary containers and mounts.
    Literal,
}

/// Each pod holds all of its own keys. Shared keys move to the top level only when the spec is assembled.
#[derive(Default)]
pub struct SpecDraft {
    /// Keys of the workload as a whole.
    pub top: Value,
    /// One JobSet, or an LWS for each group.
    pub workloads: Vec<WorkloadDraft>,
    pub notes: Vec<String>,
    /// A note on where the latest spec repeats the workload's name.
    pub repeated_name: Option<String>,
    /// Whether the manifest's restart rules became keys, so that no patch needs to repeat them.
    pub has_restart_keys: bool,
    /// Whether the containers' keys have been read. `[autoscale]` is left out until then, since it needs `resources`.
    pub has_container_keys: bool,
    /// The paths of keys that the compiler refused. They are left out, and a patch sets those fields instead.
    pub refused: Vec<Vec<String>>,
}

impl SpecDraft {
    pub fn is_pathways(&self) -> bool {
        !self.top["pathways"].is_null()
    }

    /// Adds a note, unless it is there already.
    pub fn note_once(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

//! Which tables have pwc's keys, and which have names that the user chose.

use compact_str::CompactString;

/// Who chose the keys of a table. Layers merge before anything is typed, so this much of the spec's
/// shape is repeated here; a test holds it to the schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// pwc's keys, in which `-` is `_`.
    Keys,
    /// The user's names for things that have pwc's keys again.
    Names,
    /// The names of `env`, whose entries replace whole.
    Variables,
    /// The user's or Kubernetes' keys, all the way down.
    Raw,
}

impl Level {
    /// The level of the table under `key`, which is already folded.
    pub fn below(self, key: &str) -> Self {
        match (self, key) {
            (Self::Raw, _) | (Self::Keys, "patch" | "vars" | "sweep") => Self::Raw,
            (Self::Keys, "env") => Self::Variables,
            (
                Self::Keys,
                "labels"
                | "annotations"
                | "pod_labels"
                | "pod_annotations"
                | "job_annotations"
                | "host_aliases"
                | "node_selector"
                | "avoid_nodes"
                | "resources"
                | "claims"
                | "device_classes"
                | "ports"
                | "flags"
                | "xla_flags"
                | "depends_on"
                | "sidecars"
                | "init"
                | "mounts"
                | "groups"
                | "pools"
                | "queues"
                | "priorities"
                | "workload_priorities"
                | "cohorts"
                | "admission_checks"
                | "provisioning"
                | "multikueue"
                | "worker_clusters"
                | "namespace_labels"
                | "borrow"
                | "lend"
                | "quota",
            ) => Self::Names,
            _ => Self::Keys,
        }
    }

    pub fn fold(self, key: &str) -> CompactString {
        match self {
            Self::Keys if key.contains('-') => key.replace('-', "_").into(),
            _ => key.into(),
        }
    }
}

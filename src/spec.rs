//! What users write. The doc comments on these types are the key reference and the editor's hover text.
//!
//! Every key is optional here, because any layer may leave it out. `resolve` says what is missing.
//! Large tables are boxed: serde keeps several copies of a struct on the stack, and touching those pages takes time.

/// Declares tables of keys.
macro_rules! keys {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default)]
        $item)*
    };
}

/// Declares the choices of keys. Those that the IR keeps as they are belong in `ir::choices`.
macro_rules! choices {
    ($($name:ident { $($word:ident),* })*) => {
        $(#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        #[schemars(inline)]
        pub enum $name { $($word),* })*
    };
}

mod cluster;
mod container;
mod files;
mod hardware;
mod hints;
mod inherit;
mod joined_lines;
mod links;
mod misplaced;
mod overridden;
mod patch;
mod pathways;
mod pod;
pub mod schema;
mod serving;
mod size;
mod unknown;
mod values;
mod workload;

pub use cluster::*;
pub use container::*;
pub use files::{config_map_prefix, selections};
pub use hardware::*;
pub use inherit::{Declared, MergedGroup, Roles, WORKERS_ONLY};
pub use links::links;
pub use patch::*;
pub use pathways::*;
pub use pod::*;
pub use serving::*;
pub use unknown::{Unknown, split_role};
pub use values::*;
pub use workload::*;

use crate::base::diagnostic::Sink;
use crate::base::source::{At, SourceKind, SourceMap};
use crate::document::{self, Node, Scalar, Table, Value, keys_of};
use crate::ir::choices::Milestone;
use crate::ship::Shipments;

keys! {
    /// A pwc spec: a workload, a cluster, or a base that others extend.
    pub struct Spec {
        #[serde(rename = "..workload")]
        #[schemars(flatten)]
        pub workload: WorkloadKeys,
        #[serde(rename = "..role")]
        #[schemars(flatten)]
        pub role: RoleKeys,
        /// Different kinds of pod in one workload, by name. Each becomes a replicated job of a JobSet, an LWS of its
        /// own, or one more slice shape under Pathways. A group inherits the top level's hardware, container, pod and
        /// serving keys.
        pub groups: Named<GroupKeys>,
        /// Runs the workload under Pathways, in which one program on a CPU pod drives all the TPU slices.
        pub pathways: Option<At<Box<PathwaysKeys>>>,
        /// Settings for the head, which is the CPU pod that runs your program, the resource manager and the proxy under
        /// Pathways.
        pub head: Option<At<Box<HeadKeys>>>,
        /// Logs, stack traces and compiler dumps for debugging a program.
        pub debug: DebugKeys,
        /// Sets the variables that make MaxText upload to a Vertex AI TensorBoard. pwc does not create the instance or
        /// the experiment.
        pub tensorboard: Option<At<Box<TensorboardKeys>>>,
        /// Describes the cluster: its releases, node pools and queues. pwc checks workloads against it, and builds
        /// Kueue's objects from it.
        pub cluster: Option<At<Box<ClusterKeys>>>,
        #[serde(rename = "..layer")]
        #[schemars(flatten)]
        pub _layer: LayerKeys,
        /// Not a key: what one copy of the spec costs, as [`Node::weight`] counts.
        #[serde(skip)]
        pub weight: usize,
        /// Not a key: the files that its mounts select.
        #[serde(skip)]
        pub shipments: Shipments,
        /// Not a key: in a sweep, this run's values as JSON.
        #[serde(skip)]
        pub swept_values: Option<At<String>>,
    }

    /// Keys that `document` acts on before the spec is typed.
    pub struct LayerKeys {
        /// The base files that this spec builds on, relative to this file. A later base overrides an earlier one, and
        /// this file overrides them all. Tables are merged, and lists are replaced.
        extends: Words,
        /// Keys to remove from what the bases give, such as `"sidecars.metrics"`.
        unset: Words,
        /// Marks this file as a base for others to extend. `pwc check` then allows keys to be missing, and `pwc build`
        /// skips the file in a folder. Specs that extend it do not inherit this key.
        partial: bool,
        /// The oldest release of pwc that may read this file, such as `"0.2"`. An older one says so, and reads no further.
        requires_pwc: String,
        /// Variables that expressions can read, as `${{ vars.NAME }}`. Their values cannot hold expressions.
        vars: Named<Anything>,
        /// Variables to sweep over, each with a list of values. Every combination becomes a workload with its own
        /// `run_id`, up to 1,000. A list of tables varies several things together. `--set vars.NAME=VALUE` fixes a
        /// variable at one value.
        sweep: Named<Vec<Anything>>,
    }

    /// All that a group inherits from the top level.
    pub struct RoleKeys {
        #[serde(rename = "..hardware")]
        #[schemars(flatten)]
        pub hardware: HardwareKeys,
        #[serde(rename = "..program")]
        #[schemars(flatten)]
        pub program: ProgramKeys,
        #[serde(rename = "..serving")]
        #[schemars(flatten)]
        pub serving: ServingKeys,
        /// Flags for the XLA compiler, by name and without the leading dashes. They go to `LIBTPU_INIT_ARGS` on TPUs,
        /// and to `XLA_FLAGS` elsewhere. Under Pathways they act as `pathways.xla_flags`. In a spec that has TPUs, a
        /// group without TPUs does not inherit them.
        pub xla_flags: Named<At<Scalar>>,
        /// LWS only: settings that differ for the leader, which is the first pod of each replica.
        pub leader: Option<At<Box<LeaderKeys>>>,
    }

    /// A pod and its main container.
    pub struct ProgramKeys {
        #[serde(rename = "..container")]
        #[schemars(flatten)]
        pub container: ContainerKeys,
        /// The main container's name. Default: `main`.
        pub container_name: Option<At<String>>,
        #[serde(rename = "..pod")]
        #[schemars(flatten)]
        pub pod: PodKeys,
        /// Raw Kubernetes fields, merged into the generated objects.
        pub patch: PatchKeys,
    }

    pub struct GroupKeys {
        #[serde(rename = "..role")]
        #[schemars(flatten)]
        pub role: RoleKeys,
        /// JobSet only: the groups that this one waits for, each with `"complete"` or `"ready"`, as in
        /// `{ prepare = "complete" }`.
        pub depends_on: Option<At<Named<At<Milestone>>>>,
        /// Keys not to inherit from the top level, such as `"sidecars.metrics"`.
        #[serde(rename = "unset")]
        pub _unset: Words,
    }

    pub struct LeaderKeys {
        /// `"cpu"`, or a CPU machine type, makes the leader one extra pod without accelerators.
        pub accelerator: Option<At<String>>,
        #[serde(rename = "..program")]
        #[schemars(flatten)]
        pub program: ProgramKeys,
        /// Keys not to inherit from the group, such as `"probes.liveness"`.
        #[serde(rename = "unset")]
        pub _unset: Words,
    }
}

/// Types the document, and reports every key and value that does not fit. `[cluster]` is left to [`read_cluster`].
pub fn read(document: &mut Node, sources: &SourceMap, sink: &mut Sink) -> Option<Box<Spec>> {
    misplaced::warn_of_misplaced_keys(document, sources, sink);
    let cluster = document.get_mut("cluster").map(std::mem::take);
    let spec = read_without_cluster(document, sources, sink);
    if let (Some(place), Some(cluster)) = (document.get_mut("cluster"), cluster) {
        *place = cluster;
    }
    spec
}

fn read_without_cluster(document: &mut Node, sources: &SourceMap, sink: &mut Sink) -> Option<Box<Spec>> {
    let mut spec: Box<Spec> = document::read(document, &|unknown| hints::cure(unknown, sources), sink)?;
    spec.weight = size::weight(&spec, document);
    size::check(&spec, document, sink);
    joined_lines::warn_of_swallowed_lines(document, sources, sink);
    if !sink.has_errors() {
        overridden::warn_of_overridden_keys(document, sources, sink);
    }
    Some(spec)
}

/// Types the value of the key `cluster`. Many specs may share it, so it is read apart from the rest.
pub fn read_cluster(cluster: Node, sources: &SourceMap, sink: &mut Sink) -> Option<At<ClusterKeys>> {
    let span = cluster.span;
    let mut document = Node::new(Value::from(Table::from_iter([("cluster".into(), cluster)])), span);
    let spec: Spec = document::read(&mut document, &|unknown| hints::cure(unknown, sources), sink)?;
    size::check_cluster(document.get("cluster")?, sink);
    spec.cluster.map(|At { value, span, key }| At { value: *value, span, key })
}

/// Whether a spec may have this value or table at its top level.
pub fn is_top_level_key(key: &str) -> bool {
    let tables = [keys_of::<Spec>(), keys_of::<RoleKeys>(), keys_of::<ServingKeys>()];
    hints::is_top_level(key) || tables.iter().any(|keys| keys.contains(&key))
}

/// Whether the document describes a cluster and no workload. A flag meant for the other specs of a run does not
/// make it one, unless it gives it a name.
pub fn is_only_cluster(document: &Node, sources: &SourceMap) -> bool {
    let is_flag = |node: &Node| sources.get(node.key.source).is_some_and(|source| source.kind == SourceKind::Flag);
    let mut entries = document.table().into_iter().flatten();
    document.get("cluster").is_some()
        && entries
            .all(|(key, node)| matches!(key.as_str(), "cluster" | "vars" | "allow") || (key != "name" && is_flag(node)))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::Spec;
    use crate::document::{Accepted, accepted_at};

    #[test]
    fn no_table_gets_one_key_from_two_groups() {
        for table in ["", "groups.a", "leader", "head", "sidecars.a", "pathways.colocated_python", "cluster.pools.a"] {
            let path = Vec::from_iter(table.split_terminator('.').map(Some));
            let Accepted::Keys(keys) = accepted_at::<Spec>(&path) else { panic!("`{table}` is no table") };
            let mut seen = HashSet::new();
            assert_eq!(keys.iter().find(|key| !seen.insert(*key)), None, "in `{table}`");
        }
    }
}

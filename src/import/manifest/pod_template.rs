//! Takes a JobSet or LWS apart, so that the manifest and what pwc builds can be compared piece by piece.

use std::collections::HashMap;

use crate::base::json::{Map, Value};
use crate::hardware::{GPU_RESOURCE, NEURON_RESOURCE, TPU_RESOURCE};
use crate::import::json::{get, has_only, is_empty, items, items_mut, name, named, put, take, text};
use crate::k8s::labels::jobset::EXCLUSIVE_TOPOLOGY;
use crate::k8s::{Kind, defaults, view};

pub const LEADER: &str = "leader";
pub const WORKER: &str = "worker";
/// Where a replicated job asks for a node pool, or another domain, to itself.
pub const EXCLUSIVE: [&str; 4] = ["template", "metadata", "annotations", EXCLUSIVE_TOPOLOGY];
/// Where a pod's spec holds its required node affinity.
pub const NODE_TERMS: [&str; 4] =
    ["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"];

/// One pod template, with what a JobSet wraps around it.
#[derive(Clone, Default)]
pub struct PodTemplate {
    /// The replicated job's name, or `leader` or `worker`.
    pub name: String,
    /// The item of `replicatedJobs`, without its name and JobSpec.
    pub replicated: Value,
    /// The JobSpec, without its pod template.
    pub job: Value,
    pub metadata: Value,
    pub spec: Value,
}

/// Moves the pod templates out of a workload, and writes out each default that pwc may set differently.
pub fn split(object: &mut Value) -> Vec<PodTemplate> {
    if object["kind"] == Kind::LeaderWorkerSet {
        put_if_absent(object, &["spec", "replicas"], defaults::value("spec", "replicas"));
        put_if_absent(
            object,
            &["spec", "leaderWorkerTemplate", "size"],
            defaults::value("leaderWorkerTemplate", "size"),
        );
        let template = |(name, path): (&str, [&str; 3])| {
            let mut pod = take(object, &path);
            let (metadata, spec) = (take(&mut pod, &["metadata"]), take(&mut pod, &["spec"]));
            (!spec.is_null()).then(|| PodTemplate { name: name.into(), metadata, spec, ..PodTemplate::default() })
        };
        return [(LEADER, view::LEADER_TEMPLATE), (WORKER, view::WORKER_TEMPLATE)]
            .into_iter()
            .filter_map(template)
            .collect();
    }

    put_if_absent(
        object,
        &["spec", "failurePolicy", "restartStrategy"],
        defaults::value("failurePolicy", "restartStrategy"),
    );
    let for_all = take(object, &["metadata", "annotations", EXCLUSIVE_TOPOLOGY]);
    if let Some(policy) = object.pointer_mut("/spec/failurePolicy") {
        // JobSet's webhook gives these names, and server-side apply needs them.
        for (index, rule) in items_mut(policy, "rules").enumerate() {
            put_if_absent(rule, &["name"], defaults::failure_rule_name(index).into());
        }
    }
    let template = |replicated: &Value| {
        let mut replicated = replicated.clone();
        let mut job = take(&mut replicated, &["template", "spec"]);
        let (mut metadata, mut spec) =
            (take(&mut job, &["template", "metadata"]), take(&mut job, &["template", "spec"]));
        put_if_absent(&mut replicated, &EXCLUSIVE, take(&mut metadata, &["annotations", EXCLUSIVE_TOPOLOGY]));
        put_if_absent(&mut replicated, &EXCLUSIVE, for_all.clone());
        put_if_absent(&mut replicated, &["replicas"], defaults::value("replicatedJobs", "replicas"));
        put_if_absent(&mut job, &["parallelism"], defaults::value("spec", "parallelism"));
        if job["backoffLimitPerIndex"].is_null() {
            put_if_absent(&mut job, &["backoffLimit"], defaults::value("spec", "backoffLimit"));
        }
        put_if_absent(&mut spec, &["restartPolicy"], defaults::value("spec", "restartPolicy"));
        let name = text(&take(&mut replicated, &["name"])).to_owned();
        let metadata = if is_empty(&metadata) { Value::Null } else { metadata };
        PodTemplate { name, replicated, job, metadata, spec }
    };
    items(&take(object, &view::REPLICATED_JOBS)).iter().map(template).collect()
}

impl PodTemplate {
    pub fn containers(&self) -> impl Iterator<Item = &Value> {
        items(&self.spec["containers"]).iter().chain(items(&self.spec["initContainers"]))
    }

    pub fn containers_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let fields = self.spec.as_object_mut().into_iter().flat_map(Map::iter_mut);
        let lists = fields.filter(|(field, _)| matches!(field.as_str(), "containers" | "initContainers"));
        lists.filter_map(|(_, list)| list.as_array_mut()).flatten()
    }

    /// Null if there is none of that name.
    pub fn container(&self, wanted: &str) -> &Value {
        self.containers().find(|container| name(container) == wanted).unwrap_or(&Value::Null)
    }

    /// For looking up many containers.
    pub fn containers_by_name(&self) -> Containers<'_> {
        Containers(self.containers().map(|container| (name(container), container)).collect())
    }

    /// The rules on labels that every node must meet. Empty if the node affinity has alternatives, or other rules.
    pub fn node_rules(&self) -> &[Value] {
        match items(get(&self.spec, &NODE_TERMS)) {
            [term] if has_only(term, &["matchExpressions"]) => items(&term["matchExpressions"]),
            _ => &[],
        }
    }

    /// How much of a resource its containers hold together.
    pub fn amount(&self, resource: &str) -> u32 {
        let amounts = items(&self.spec["containers"]).iter().map(|container| amount(container, resource));
        amounts.fold(0, u32::saturating_add)
    }

    pub fn has_accelerators(&self) -> bool {
        items(&self.spec["containers"]).iter().any(has_accelerators)
    }
}

pub struct Containers<'a>(HashMap<&'a str, &'a Value>);

impl<'a> Containers<'a> {
    /// Null if there is none of that name.
    pub fn get(&self, name: &str) -> &'a Value {
        self.0.get(name).copied().unwrap_or(&Value::Null)
    }
}

pub fn has_accelerators(container: &Value) -> bool {
    [TPU_RESOURCE, GPU_RESOURCE, NEURON_RESOURCE].iter().any(|resource| amount(container, resource) > 0)
}

fn amount(container: &Value, resource: &str) -> u32 {
    text(&container["resources"]["requests"][resource]).parse().unwrap_or(0)
}

/// The text of a container's variable.
pub fn variable<'a>(container: &'a Value, wanted: &str) -> Option<&'a str> {
    named(&container["env"], wanted)?["value"].as_str()
}

/// The value of `--FLAG=VALUE` among a container's arguments.
pub fn flag<'a>(container: &'a Value, wanted: &str) -> Option<&'a str> {
    let mut flags = items(&container["args"]).iter().rev().filter_map(|argument| text(argument).split_once('='));
    flags.find(|(flag, _)| flag.strip_prefix("--") == Some(wanted)).map(|(_, value)| value)
}

fn put_if_absent(value: &mut Value, path: &[&str], default: Value) {
    if get(value, path).is_null() {
        put(value, path, default);
    }
}

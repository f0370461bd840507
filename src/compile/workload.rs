//! One workload's way from its keys to its objects.

use super::outcome::{BuiltWorkload, WorkloadSummary};
use super::request::{Purpose, Request};
use super::shared_service::Participant;
use crate::base::diagnostic::Sink;
use crate::base::digest;
use crate::base::json::Value;
use crate::base::source::At;
use crate::document::Node;
use crate::ir::{Cluster, Workload};
use crate::k8s::{Kind, Object, view};
use crate::quota::{self, Demand};
use crate::spec::{Roles, Spec};
use crate::verify::Passed;
use crate::{lower, patch, resolve, verify};

/// Resolves the spec. Like `lower` and `verify`, it gives `None` after an error.
pub fn resolve(
    spec: &Spec,
    document: &Node,
    cluster: &Cluster,
    request: &Request,
    sink: &mut Sink,
) -> Option<Workload> {
    let roles = Roles::new(spec, document, sink)?;
    let workload = resolve::resolve(spec, &roles, cluster, request.target_of(spec), sink);
    sink.passed()?;
    Some(workload)
}

/// Lowers and patches.
pub fn lower(workload: Workload, sink: &mut Sink) -> Option<BuiltWorkload> {
    let objects = objects(&workload, sink);
    sink.passed()?;
    Some(BuiltWorkload { workload, objects })
}

pub fn verify<'a>(
    built: &'a BuiltWorkload,
    cluster: &Cluster,
    request: &Request,
    passed: &mut Passed<'a>,
    sink: &mut Sink,
) -> Option<()> {
    let pod_sets = view::pod_sets_of_each(&built.objects);
    verify::verify(&built.objects, &pod_sets, &built.workload, passed, sink);
    verify::check_priorities(&pod_sets, cluster, sink);
    if request.cluster.is_some() && !cluster.queues.is_empty() {
        quota::require_own_targets(&built.objects, sink);
    }
    sink.passed()
}

/// Validates the objects that are to be emitted, and keeps what the link step and the caller need.
pub fn finish(
    built: BuiltWorkload,
    mut demands: Vec<Demand>,
    cluster: &Cluster,
    request: &Request,
    sink: &mut Sink,
) -> WorkloadSummary {
    let is_refused = sink.has_errors();
    let those = |is_kept: &dyn Fn(&Demand) -> bool| {
        Vec::from_iter(demands.iter().filter(|demand| !is_refused && is_kept(demand)).cloned())
    };
    let demands_with_heads = those(&|demand| demand.pods.iter().any(|pods| pods.is_alone_on_host));
    let unqueued_demands = those(&|demand| demand.queue.is_none() && cluster.pools.is_empty());
    let server_demands =
        those(&|demand| demand.kind == Kind::LeaderWorkerSet && (demand.queue.is_some() || !cluster.queues.is_empty()));
    demands.retain(|demand| !is_refused && demand.queue.as_ref().is_some_and(|queue| !cluster.declares_queue(queue)));
    demands.shrink_to_fit();
    let mut summary = WorkloadSummary {
        taken_names: verify::taken_names(&built.objects),
        participant: Participant::of(&built.workload),
        demands_on_undeclared_queues: demands,
        demands_with_heads,
        unqueued_demands,
        server_demands,
        built: None,
    };
    if request.targets.include_workloads() {
        request.validate(&built.objects, sink);
        if request.purpose == Purpose::Build {
            summary.built = Some(Box::new(built));
        }
    }
    summary
}

pub fn objects(workload: &Workload, sink: &mut Sink) -> Vec<Object> {
    let mut named = |name: String| patch::apply(lower::lower(workload, &At::new(name, workload.name.span)), sink);
    let objects = named(workload.name.value.clone());
    if workload.name_hash { named(format!("{}-{}", workload.name, digest(&objects))) } else { objects }
}

/// Eight hexadecimal digits that change with the objects' content, and not with the order of their fields.
fn digest(objects: &[Object]) -> String {
    let mut content: Value = objects.iter().map(|object| object.value.clone()).collect();
    content.sort_all_objects();
    digest::hex(content.to_string(), 4)
}

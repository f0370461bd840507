//! Where the quota is binding, every workload must reach a queue that pwc can check it against.

use indexmap::IndexSet;

use super::demand::Demand;
use super::route::queue_of;
use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::wording::{list, quoted};
use crate::hardware::{GPU_LABEL, TPU_ACCELERATOR_LABEL};
use crate::ir::Cluster;
use crate::k8s::view::{self, Cursor};
use crate::k8s::{Kind, Object};

/// `span` takes the blame for a key that is missing.
pub fn require_queues(demands: &[Demand], cluster: &Cluster, span: Span, sink: &mut Sink) {
    if !cluster.queues.is_empty() {
        demands.iter().for_each(|demand| require_queue(demand, cluster, span, sink));
    }
}

/// An autoscaler of another spec's workload would add replicas that neither spec is charged for.
pub fn require_own_targets(objects: &[Object], sink: &mut Sink) {
    for autoscaler in objects.iter().filter(|object| object.is(Kind::HorizontalPodAutoscaler)) {
        if !objects.iter().any(|workload| view::scales(&autoscaler.value, &workload.value)) {
            let target = Cursor::root(autoscaler).at(&["spec", "scaleTargetRef", "name"]);
            sink.report(codes::QUEUE_REQUIRED, target.span(), "this autoscaler scales a workload of another spec")
                .help("with `--cluster`, put `[autoscale]` in the spec that it scales, so that quota counts it");
        }
    }
}

fn require_queue(demand: &Demand, cluster: &Cluster, span: Span, sink: &mut Sink) {
    for pods in demand.pods.iter().filter(|pods| pods.accelerator().is_none()) {
        if let Some(label) = [TPU_ACCELERATOR_LABEL, GPU_LABEL].into_iter().find_map(|key| pods.selector.get(key)) {
            let message = "these pods select nodes with accelerators and request none, so no quota would hold them";
            sink.report(codes::QUEUE_REQUIRED, label.span, message).help("request the chips, or use other nodes");
        }
    }
    let is_routed = queue_of(demand, cluster).is_some();
    match (&demand.queue, &demand.namespace) {
        (Some(queue), None) if !is_routed && cluster.declares_queue(queue) => {
            let message = format!("which quota {} stands for depends on the namespace", quoted(queue));
            sink.report(codes::QUEUE_REQUIRED, queue.span, message).help("set `namespace`");
        }
        (Some(_), _) => {}
        (None, Some(namespace)) if is_routed || cluster.policy.unqueued_namespaces.contains(namespace) => {}
        // Even a default queue is no answer without a namespace, since `--namespace` could move the workload.
        (None, _) => {
            let names: IndexSet<_> =
                cluster.local_queues().map(|(local, _)| &local.name).take(limits::SUGGESTIONS).collect();
            let cure = if names.is_empty() { "a LocalQueue".to_owned() } else { list(names, "or") };
            sink.report(codes::QUEUE_REQUIRED, span, "this workload names no queue, so no quota would hold it")
                .also(cluster.span, "`--cluster` makes these queues binding")
                .help(format!("set `queue` to {cure}"));
        }
    }
}

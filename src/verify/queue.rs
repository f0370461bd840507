//! What Kueue demands of a workload, whichever queue it goes to.

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::k8s::labels::kueue::{MAX_EXEC_TIME, QUEUE};
use crate::k8s::names::dns_subdomain;
use crate::k8s::since::kueue::POD_SETS;
use crate::k8s::view::{Cursor, PodSet};
use crate::k8s::{Kind, Versions};

const POD_SET: &str = "kueue.x-k8s.io/podset";
const WORKLOAD: &str = "kueue.x-k8s.io/workload";
const LOCAL_QUEUE: &str = "kueue.x-k8s.io/local-queue-name";
const CLUSTER_QUEUE: &str = "kueue.x-k8s.io/cluster-queue-name";

pub fn check(workload: Cursor, pod_sets: &[PodSet], versions: &Versions, sink: &mut Sink) {
    if pod_sets.is_empty() {
        return;
    }
    let labels = workload.at(&["metadata", "labels"]);
    let (queue, time) = (labels.get(QUEUE), labels.get(MAX_EXEC_TIME));
    if time.exists() && !time.text().parse::<i32>().is_ok_and(i32::is_positive) {
        time.refuse(sink, "must be a whole number of seconds, above 0");
    }
    for pods in pod_sets {
        check_pod_labels(pods, queue, sink);
    }
    if !queue.exists() {
        let misplaced = workload.at(&["metadata", "annotations", QUEUE]);
        if misplaced.exists() {
            sink.report(
                codes::QUEUE_ANNOTATION,
                misplaced.key(),
                "Kueue reads the queue from a label, not an annotation",
            )
            .help("set the top-level `queue` instead");
        }
        return;
    }
    queue.check_name(sink, dns_subdomain);
    let suspend = workload.at(&["spec", "suspend"]);
    if suspend.exists() {
        suspend
            .report(sink, codes::QUEUED_SUSPEND, "Kueue owns `suspend` in a queued JobSet")
            .also(queue.span(), "queued here")
            .help("applying this again would overrule Kueue, and can kill the running pods; leave it out");
    }
    if workload.kind() == Some(Kind::JobSet) {
        check_job_count(pod_sets, queue, versions, sink);
        pod_sets.iter().for_each(|pods| check_bookkeeping(pods, queue, sink));
    }
}

fn check_pod_labels(pods: &PodSet, queue: Cursor, sink: &mut Sink) {
    let (own_queue, pod_set) = (pods.label(QUEUE), pods.label(POD_SET));
    if own_queue.is_set() && !queue.is_set() {
        sink.report(
            codes::RESERVED_LABEL,
            own_queue.key(),
            "with the queue named on its pods, each pod is queued alone",
        )
        .help("remove this label, and set the top-level `queue`");
    }
    if pod_set.exists() && queue.is_set() && pod_set.text() != pods.name {
        sink.report(codes::RESERVED_LABEL, pod_set.key(), format!("Kueue owns the pod label `{POD_SET}`"))
            .help("with another value there, it ends the workload before any pod starts; remove the label");
    }
}

/// Kueue writes these when it admits a JobSet, and ends the job if it finds another value there.
fn check_bookkeeping(pods: &PodSet, queue: Cursor, sink: &mut Sink) {
    const HELP: &str = "with another value there, it ends the workload before any pod starts; remove it";
    // A Workload's name holds a hash of the JobSet's UID, so no value can be right.
    let (workload, local, cluster) = (pods.annotation(WORKLOAD), pods.label(LOCAL_QUEUE), pods.label(CLUSTER_QUEUE));
    if workload.exists() {
        sink.report(codes::RESERVED_LABEL, workload.key(), format!("Kueue owns the pod annotation `{WORKLOAD}`"))
            .help(HELP);
    }
    // A ClusterQueue need not have its LocalQueue's name, so that label is only likely to be wrong.
    for (label, code) in [(local, codes::RESERVED_LABEL), (cluster, codes::CLUSTER_QUEUE_LABEL)] {
        if label.exists() && label.text() != queue.text() {
            sink.report(code, label.key(), format!("Kueue owns the pod label `{}`", label.name)).help(HELP);
        }
    }
}

fn check_job_count(jobs: &[PodSet], queue: Cursor, versions: &Versions, sink: &mut Sink) {
    let kueue = versions.kueue;
    let most = POD_SETS.iter().rfind(|(since, _)| *since <= *kueue).map_or(0, |(_, most)| *most);
    let Some(excess) = jobs.get(most).and_then(|pods| pods.job) else {
        return;
    };
    let mut help = String::from("it would wait for ever with no event; use fewer groups or slices, or several specs");
    if let Some((since, most)) = POD_SETS.iter().find(|(_, most)| *most >= jobs.len()) {
        help += &format!(", or Kueue {since}, which takes {most}");
    }
    let message = format!("the JobSet has {} replicated jobs, and Kueue {kueue} takes at most {most}", jobs.len());
    excess
        .get("name")
        .report(sink, codes::TOO_MANY_JOBS, message)
        .also(queue.span(), "queued here")
        .also(kueue.span(), "the cluster's Kueue")
        .help(help);
}

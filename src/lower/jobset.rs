//! A JobSet: how groups become replicated jobs.

use k8s_openapi::api::batch::v1 as batch;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::pod::{self, PodOptions};
use super::policies::{failure_policy, pod_failure_policy, success_policy};
use super::{controller_metadata, int, non_empty, serve, traced, traced_map};
use crate::base::source::At;
use crate::ir::choices::Milestone;
use crate::ir::{Entries, Group, HEAD_JOB, Lifecycle, Pathways, Pod, Retries, SliceIds, Stage, WORKER_JOB, Workload};
use crate::k8s::jobset::*;
use crate::k8s::labels::{self, gke};
use crate::k8s::since;
use crate::k8s::{Draft, Kind, Trace};

pub fn lower(workload: &Workload, name: &At<String>) -> Vec<Draft> {
    let lifecycle = &workload.lifecycle;
    let (metadata, mut trace) = controller_metadata(workload, name, Entries::new());
    // Workers wait for the head, unless its program may be waiting for them.
    let head_first = workload
        .pathways
        .as_ref()
        .is_some_and(|pathways| pathways.head.mains().all(|main| main.probes.gate().is_none()));
    let has_depends_on = *workload.versions.jobset >= since::jobset::DEPENDS_ON;
    let jobs = match &workload.pathways {
        Some(pathways) => pathways_jobs(workload, pathways, head_first && has_depends_on),
        None => workload.groups.iter().map(|group| JobPlan::of(group, workload)).collect(),
    };
    let replicated_jobs = jobs.into_iter().map(|job| {
        let step = job.name.value.clone();
        let (lowered, inner) = job.lower(name, lifecycle);
        trace.nest(&["spec", "replicatedJobs", &step], inner);
        lowered
    });
    let spec = JobSetSpec {
        replicated_jobs: Some(replicated_jobs.collect()),
        // Peers look each other up before they are ready.
        network: Some(Network {
            enable_dns_hostnames: Some(true),
            publish_not_ready_addresses: Some(true),
            subdomain: None,
        }),
        startup_policy: (head_first && !has_depends_on)
            .then_some(StartupPolicy { startup_policy_order: Some(StartupOrder::InOrder) }),
        success_policy: success_policy(lifecycle, &mut trace),
        failure_policy: Some(failure_policy(workload, &mut trace)),
        ttl_seconds_after_finished: traced(lifecycle.ttl.as_ref(), &["spec", "ttlSecondsAfterFinished"], &mut trace)
            .map(|ttl| int(ttl.seconds())),
        ..JobSetSpec::default()
    };
    trace.patch(&workload.jobset_patch);
    let jobset = JobSet {
        api_version: Some(Kind::JobSet.api_version()),
        kind: Some(Kind::JobSet.to_string()),
        metadata: Some(metadata),
        spec: Some(spec),
    };
    let mut drafts = vec![Draft::new(&jobset, trace)];
    drafts.extend(services(workload, name));
    drafts
}

fn services(workload: &Workload, name: &At<String>) -> Vec<Draft> {
    let job =
        |job: &str| vec![(labels::jobset::NAME, name.value.clone()), (labels::jobset::REPLICATED_JOB, job.to_owned())];
    let heads = workload
        .pathways
        .iter()
        .filter_map(|pathways| serve::service(workload, name, &pathways.serving, job(HEAD_JOB)));
    let first_hosts = workload.groups.iter().filter_map(|group| {
        let first = [labels::jobset::JOB_INDEX, labels::COMPLETION_INDEX].map(|label| (label, "0".to_owned()));
        let selector = job(&group.name).into_iter().chain(first).collect();
        serve::service(workload, &group.object_name(name), &group.serving, selector)
    });
    heads.chain(first_hosts).collect()
}

/// What differs between the replicated jobs of groups, Pathways heads and Pathways workers.
struct JobPlan<'a> {
    name: At<String>,
    group_name: Option<&'static str>,
    replicas: At<u32>,
    pods: At<u32>,
    /// `None` if the first failure fails the Job.
    retries: Option<At<Retries>>,
    owns_node_pool: bool,
    depends_on: Vec<At<(String, Milestone)>>,
    pod: &'a Pod,
    options: PodOptions,
}

impl<'a> JobPlan<'a> {
    fn of(group: &'a Group, workload: &Workload) -> Self {
        let hosts = &group.hosts;
        let owns_node_pool = hosts.owns_node_pools();
        // Without Kueue the term would only stop the scheduler from preempting.
        let avoid = if owns_node_pool && workload.queue.is_some() {
            pod::pools_of_others(labels::jobset::JOB_KEY, workload)
        } else {
            Vec::new()
        };
        Self {
            name: group.name.clone(),
            group_name: None,
            replicas: hosts.units.with(hosts.slices()),
            pods: if hosts.is_tpu() { hosts.hardware.with(hosts.per_slice()) } else { hosts.units },
            retries: group.worker.retries,
            owns_node_pool,
            depends_on: group.depends_on.clone(),
            pod: &group.worker,
            options: PodOptions { avoid, ..PodOptions::default() },
        }
    }

    fn lower(self, owner: &At<String>, lifecycle: &Lifecycle) -> (ReplicatedJob, Trace) {
        let restarts_in_place = matches!(self.retries.as_deref(), Some(Retries::Containers(_)));
        let options = PodOptions {
            restart_policy: Some(if restarts_in_place { "OnFailure" } else { "Never" }),
            slice_size: (*self.replicas > 1).then_some(*self.pods),
            ..self.options
        };
        let (template, pod_trace) = pod::lower(self.pod, owner, options);
        let mut job_trace = Trace::default();
        job_trace.nest(&["template"], pod_trace);
        let backoff_limit = match traced(self.retries.as_ref(), &["backoffLimit"], &mut job_trace) {
            Some(Retries::Pods(count) | Retries::Containers(count)) => count,
            None => 0,
        };
        let spec = batch::JobSpec {
            completion_mode: Some("Indexed".to_owned()),
            completions: traced(Some(&self.pods), &["completions"], &mut job_trace).map(int),
            parallelism: traced(Some(&self.pods), &["parallelism"], &mut job_trace).map(int),
            backoff_limit: Some(int(backoff_limit)),
            active_deadline_seconds: traced(lifecycle.timeout.as_ref(), &["activeDeadlineSeconds"], &mut job_trace)
                .map(|timeout| timeout.seconds().into()),
            pod_failure_policy: if restarts_in_place {
                None
            } else {
                pod_failure_policy(self.pod, lifecycle, &mut job_trace)
            },
            template,
            ..batch::JobSpec::default()
        };
        job_trace.patch(&self.pod.job_patch);

        let mut trace = Trace::new(self.name.span);
        trace.nest(&["template", "spec"], job_trace);
        let mut annotations = Entries::new();
        if self.owns_node_pool {
            annotations.insert(labels::jobset::EXCLUSIVE_TOPOLOGY.into(), self.pods.with(gke::NODE_POOL.into()));
        }
        annotations.extend(self.pod.job_annotations.clone());
        let annotations = traced_map(&annotations, &["template", "metadata", "annotations"], &mut trace);
        let metadata = annotations.is_some().then(|| ObjectMeta { annotations, ..ObjectMeta::default() });
        if let Some(first) = self.depends_on.first() {
            trace.mark(&["dependsOn"], first.span);
        }
        let depends_on = non_empty(self.depends_on.iter().map(|on| {
            trace.mark(&["dependsOn", &on.0], on.span);
            let status = match on.1 {
                Milestone::Complete => DependencyStatus::Complete,
                Milestone::Ready => DependencyStatus::Ready,
            };
            Dependency { name: Some(on.0.clone()), status: Some(status) }
        }));
        let job = ReplicatedJob {
            name: Some(self.name.value),
            group_name: self.group_name.map(str::to_owned),
            replicas: traced(Some(&self.replicas), &["replicas"], &mut trace).map(int),
            depends_on,
            template: Some(batch::JobTemplateSpec { metadata, spec: Some(spec) }),
        };
        (job, trace)
    }
}

fn pathways_jobs<'a>(workload: &'a Workload, pathways: &'a Pathways, waits_for_head: bool) -> Vec<JobPlan<'a>> {
    let cause = pathways.head.span;
    // A pod that never restarts stays up while either server lives. With no retries, one crash fails the job.
    let servers = pathways.head.containers.iter().filter(|container| container.stage == Stage::Run).count();
    let fails_with_either = servers > 1 && workload.lifecycle.ignore_disruptions.is_none();
    let mut jobs = vec![JobPlan {
        name: At::new(HEAD_JOB.to_owned(), cause),
        group_name: None,
        replicas: pathways.replicas,
        pods: At::new(1, cause),
        retries: fails_with_either.then_some(At::new(Retries::Containers(0), cause)),
        owns_node_pool: false,
        depends_on: Vec::new(),
        pod: &pathways.head,
        options: PodOptions { avoid: pod::nodes_of_other_heads(pathways), ..PodOptions::default() },
    }];
    let depends_on =
        if waits_for_head { vec![At::new((HEAD_JOB.to_owned(), Milestone::Ready), cause)] } else { Vec::new() };
    let mut slice_numbers = 0..;
    for group in &workload.groups {
        let name = if group.is_named { group.name.as_str() } else { WORKER_JOB };
        // One failure of a slice costs a restart on each of its hosts.
        let retries = pathways.slice_restarts.saturating_mul(group.hosts.per_slice());
        let job = |name: String| JobPlan {
            name: group.name.with(name),
            group_name: (pathways.slice_ids == SliceIds::Grouped).then_some("workers"),
            retries: Some(pathways.slice_restarts.with(Retries::Containers(retries))),
            depends_on: depends_on.clone(),
            ..JobPlan::of(group, workload)
        };
        if pathways.slice_ids != SliceIds::JobPerSlice {
            jobs.push(job(name.to_owned()));
            continue;
        }
        let slices = group.hosts.slices();
        for (index, number) in (0..slices).zip(&mut slice_numbers) {
            let mut job = job(if slices == 1 { name.to_owned() } else { format!("{name}-{index}") });
            job.replicas = pathways.replicas;
            job.options.slice = number;
            jobs.push(job);
        }
    }
    jobs
}

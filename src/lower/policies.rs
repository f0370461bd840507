//! The rules by which a JobSet restarts, fails and succeeds.

use k8s_openapi::api::batch::v1 as batch;

use super::{int, traced, traced_list};
use crate::ir::{Lifecycle, Pod, Workload};
use crate::k8s::Trace;
use crate::k8s::jobset::{FailureAction, FailurePolicy, FailureRule, Operator, RestartStrategy, SuccessPolicy};

/// Fails the Job for a reason that the JobSet's rules can tell apart. Rules are tried in order.
pub fn pod_failure_policy(pod: &Pod, lifecycle: &Lifecycle, trace: &mut Trace) -> Option<batch::PodFailurePolicy> {
    let codes = lifecycle.restart_codes.as_ref();
    let cause = codes.map(|codes| codes.span).or(lifecycle.ignore_disruptions.map(|ignore| ignore.span))?;
    trace.mark(&["podFailurePolicy"], cause);
    // Without this rule an eviction would be judged by the exit code that it causes.
    let disruption = batch::PodFailurePolicyRule {
        action: if lifecycle.ignore_disruptions.is_some() { "FailJob" } else { "Count" }.to_owned(),
        on_pod_conditions: Some(vec![batch::PodFailurePolicyOnPodConditionsPattern {
            type_: "DisruptionTarget".to_owned(),
            status: Some("True".to_owned()),
        }]),
        on_exit_codes: None,
    };
    let fatal = pod.mains().filter_map(|main| {
        let on_exit_codes = batch::PodFailurePolicyOnExitCodesRequirement {
            container_name: Some(main.name.value.clone()),
            operator: "NotIn".to_owned(),
            values: codes?.iter().map(|&code| code.into()).collect(),
        };
        Some(batch::PodFailurePolicyRule {
            action: "FailJob".to_owned(),
            on_exit_codes: Some(on_exit_codes),
            on_pod_conditions: None,
        })
    });
    Some(batch::PodFailurePolicy { rules: std::iter::once(disruption).chain(fatal).collect() })
}

pub fn failure_policy(workload: &Workload, trace: &mut Trace) -> FailurePolicy {
    let lifecycle = &workload.lifecycle;
    let rule = |name: &str, action, reason: &str| FailureRule {
        name: Some(name.to_owned()),
        action: Some(action),
        on_job_failure_reasons: Some(vec![reason.to_owned()]),
        ..FailureRule::default()
    };
    let codes = lifecycle.restart_codes.as_ref();
    let disruption = lifecycle.ignore_disruptions.map(|ignore| {
        ignore.with(FailureRule {
            // Both pod rules give the same reason, and only the message says which of them fired.
            on_job_failure_message_patterns: codes.is_some().then(|| vec!["has condition DisruptionTarget".to_owned()]),
            ..rule("disruption", FailureAction::RestartJobSetAndIgnoreMaxRestarts, "PodFailurePolicy")
        })
    });
    let fatal = codes.map(|codes| codes.with(rule("fatalExitCode", FailureAction::FailJobSet, "PodFailurePolicy")));
    let timeout =
        lifecycle.timeout.map(|timeout| timeout.with(rule("timeout", FailureAction::FailJobSet, "DeadlineExceeded")));
    let rules = Vec::from_iter([disruption, fatal, timeout].into_iter().flatten());
    FailurePolicy {
        max_restarts: traced(Some(&lifecycle.max_restarts), &["spec", "failurePolicy", "maxRestarts"], trace).map(int),
        // New workers must never meet an old head.
        restart_strategy: workload.pathways.is_some().then_some(RestartStrategy::BlockingRecreate),
        rules: traced_list(&rules, &["spec", "failurePolicy", "rules"], trace),
    }
}

pub fn success_policy(lifecycle: &Lifecycle, trace: &mut Trace) -> Option<SuccessPolicy> {
    trace.mark(&["spec", "successPolicy"], lifecycle.done_when.first()?.span);
    let jobs = traced_list(&lifecycle.done_when, &["spec", "successPolicy", "targetReplicatedJobs"], trace);
    Some(SuccessPolicy { operator: Some(Operator::All), target_replicated_jobs: jobs })
}

//! ClusterQueues, LocalQueues and Cohorts.

use indexmap::IndexMap;
use k8s_openapi::apimachinery::pkg::api::resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement, ObjectMeta};

use super::quota::resource_groups;
use super::{Api, OwnChecks, named, non_empty, traced, traced_map};
use crate::base::source::At;
use crate::base::units::Quantity;
use crate::ir::choices::Search;
use crate::ir::{Cohort, LocalQueue, Queue, QueuePolicy};
use crate::k8s::kueue::{
    AdmissionCheckRule, AdmissionChecksStrategy, BorrowPolicy, BorrowWithinCohort, ClusterQueueSpec, CohortSpec,
    FairSharing, FlavorFungibility, LocalQueueSpec, NAMESPACE_NAME, Preemption, ReclaimPolicy, WhenCanBorrow,
    WhenCanPreempt, WithinQueue,
};
use crate::k8s::{Draft, Kind, Trace, index_name};

pub(super) fn cluster_queue(queue: &Queue, checks: &OwnChecks, api: Api) -> Draft {
    let mut trace = Trace::new(queue.name.span);
    let policy = &queue.policy;
    let mut spec = ClusterQueueSpec {
        namespace_selector: namespace_selector(queue, &mut trace),
        preemption: preemption(policy, &mut trace),
        resource_groups: resource_groups(&queue.quotas, &mut trace),
        fair_sharing: fair_sharing(queue.weight, &mut trace),
        flavor_fungibility: fungibility(policy, api),
        queueing_strategy: traced(policy.strategy.as_ref(), &["spec", "queueingStrategy"], &mut trace),
        stop_policy: traced(policy.stop.as_ref(), &["spec", "stopPolicy"], &mut trace),
        ..ClusterQueueSpec::default()
    };
    if api.is_v1beta2() {
        spec.cohort_name = traced(queue.cohort.as_ref(), &["spec", "cohortName"], &mut trace);
    } else {
        spec.cohort = traced(queue.cohort.as_ref(), &["spec", "cohort"], &mut trace);
    }
    add_admission_checks(&mut spec, queue, checks, api, &mut trace);
    trace.patch(&queue.patch);
    api.draft(Kind::ClusterQueue, named(&queue.name), spec, trace)
}

pub(super) fn local_queue(local: &LocalQueue, queue: &Queue, api: Api) -> Draft {
    let mut trace = Trace::new(local.name.span);
    let namespace = traced(local.namespace.as_ref(), &["metadata", "namespace"], &mut trace);
    let spec = LocalQueueSpec {
        cluster_queue: Some(queue.name.value.clone()),
        fair_sharing: fair_sharing(local.weight, &mut trace),
        stop_policy: traced(local.stop.as_ref(), &["spec", "stopPolicy"], &mut trace),
    };
    api.draft(Kind::LocalQueue, ObjectMeta { namespace, ..named(&local.name) }, spec, trace)
}

pub(super) fn cohort(cohort: &Cohort, api: Api) -> Draft {
    let mut trace = Trace::new(cohort.name.span);
    let spec = CohortSpec {
        parent_name: traced(cohort.parent.as_ref(), &["spec", "parentName"], &mut trace),
        resource_groups: resource_groups(&cohort.quotas, &mut trace),
        fair_sharing: fair_sharing(cohort.weight, &mut trace),
    };
    trace.patch(&cohort.patch);
    api.draft(Kind::Cohort, named(&cohort.name), spec, trace)
}

/// An empty selector selects every namespace, and an absent one selects none.
fn namespace_selector(queue: &Queue, trace: &mut Trace) -> Option<LabelSelector> {
    trace.mark(&["spec", "namespaceSelector"], queue.namespaces.span);
    let by_name = match &queue.namespaces.value {
        None => None,
        Some(names) => Some(vec![LabelSelectorRequirement {
            key: NAMESPACE_NAME.into(),
            operator: "In".into(),
            values: Some(non_empty(names.iter().map(|name| name.value.clone()))?),
        }]),
    };
    let match_labels = traced_map(&queue.namespace_labels, &["spec", "namespaceSelector", "matchLabels"], trace);
    Some(LabelSelector { match_expressions: by_name, match_labels })
}

fn preemption(policy: &QueuePolicy, trace: &mut Trace) -> Option<Preemption> {
    let borrow_within_cohort = policy.preempt_to_borrow.map(|cause| {
        trace.mark(&["spec", "preemption", "borrowWithinCohort"], cause.span);
        BorrowWithinCohort { policy: Some(BorrowPolicy::LowerPriority), max_priority_threshold: None }
    });
    let is_stated = policy.preempt.is_some() || policy.reclaim.is_some() || borrow_within_cohort.is_some();
    is_stated.then(|| Preemption {
        within_cluster_queue: Some(policy.preempt.unwrap_or(WithinQueue::Never)),
        reclaim_within_cohort: Some(policy.reclaim.map_or(ReclaimPolicy::Never, |reclaim| *reclaim)),
        borrow_within_cohort,
    })
}

fn fungibility(policy: &QueuePolicy, api: Api) -> Option<FlavorFungibility> {
    let when_can_borrow = policy.when_can_borrow.map(|search| match *search {
        Search::TryNext => WhenCanBorrow::TryNextFlavor,
        Search::Stop if api.is_v1beta2() => WhenCanBorrow::MayStopSearch,
        Search::Stop => WhenCanBorrow::Borrow,
    });
    let when_can_preempt = policy.when_can_preempt.map(|search| match *search {
        Search::TryNext => WhenCanPreempt::TryNextFlavor,
        Search::Stop if api.is_v1beta2() => WhenCanPreempt::MayStopSearch,
        Search::Stop => WhenCanPreempt::Preempt,
    });
    let is_stated = when_can_borrow.is_some() || when_can_preempt.is_some();
    is_stated.then_some(FlavorFungibility { when_can_borrow, when_can_preempt, preference: None })
}

fn fair_sharing(weight: Option<At<Quantity>>, trace: &mut Trace) -> Option<FairSharing> {
    let weight = traced(weight.as_ref(), &["spec", "fairSharing", "weight"], trace)?;
    Some(FairSharing { weight: Some(resource::Quantity(weight.to_string())) })
}

/// A pool's check applies only there, so that the queue's other pools do not wait on it.
fn add_admission_checks(spec: &mut ClusterQueueSpec, queue: &Queue, own: &OwnChecks, api: Api, trace: &mut Trace) {
    let mut flavors = IndexMap::<At<String>, Vec<String>>::new();
    for (flavor, check) in own {
        if queue.quotas.iter().any(|quota| *quota.flavor == *flavor && quota.admission_checks.is_empty()) {
            flavors.entry(check.with(check.name().into())).or_default().push((*flavor).into());
        }
    }
    for quota in &queue.quotas {
        for check in &quota.admission_checks {
            flavors.entry(check.clone()).or_default().push(quota.flavor.value.clone());
        }
    }
    // No flavors stands for all.
    flavors.extend(queue.admission_checks.iter().map(|check| (check.clone(), Vec::new())));

    let is_plain = !api.is_v1beta2() && flavors.values().all(Vec::is_empty);
    let path: &[&str] =
        if is_plain { &["spec", "admissionChecks"] } else { &["spec", "admissionChecksStrategy", "admissionChecks"] };
    for (index, check) in flavors.keys().enumerate() {
        trace.mark(&[path, &[&index_name(index)]].concat(), check.span);
    }
    if is_plain {
        spec.admission_checks = non_empty(flavors.into_keys().map(|check| check.value));
    } else {
        let rule =
            |(check, on): (At<String>, _)| AdmissionCheckRule { name: Some(check.value), on_flavors: non_empty(on) };
        let rules = non_empty(flavors.into_iter().map(rule));
        spec.admission_checks_strategy = rules.map(|rules| AdmissionChecksStrategy { admission_checks: Some(rules) });
    }
}

//! The rules of JobSet's webhook and controller.

use super::duplicates::check_unique;
use super::job;
use super::report::Blame;
use crate::base::diagnostic::{Code, Sink, codes};
use crate::base::wording::quoted;
use crate::k8s::view::{Cursor, PodSet};

const JOB: &str = "replicated job";

pub fn check(jobset: Cursor, pod_sets: &[PodSet], sink: &mut Sink) {
    let spec = jobset.get("spec");
    let jobs = spec.get("replicatedJobs");
    if !jobs.is_set() {
        jobs.report(sink, codes::EMPTY_JOBSET, "the JobSet has no replicated jobs")
            .help("it would be accepted and run nothing");
    }
    check_unique(jobs.items(), "name", "replicated job name", sink);
    for (position, job) in jobs.items().enumerate() {
        check_size(job, sink);
        check_dependencies(job, position, spec, sink);
        job::check(job.at(&["template", "spec"]), sink);
    }
    for target in spec.at(&["successPolicy", "targetReplicatedJobs"]).items() {
        target.check_reference(sink, JOB, jobs.names());
    }
    check_failure_policy(spec.get("failurePolicy"), jobs, sink);
    check_coordinator(spec.get("coordinator"), jobs, sink);
    check_claims(jobset, pod_sets, sink);
    check_addresses(jobset, pod_sets, sink);
}

fn check_size(job: Cursor, sink: &mut Sink) {
    let (replicas, parallelism) = (job.get("replicas"), job.at(&["template", "spec", "parallelism"]));
    let copies = replicas.int().unwrap_or(1);
    let pods = copies.saturating_mul(parallelism.int().unwrap_or(1));
    if copies < 1 {
        replicas
            .report(sink, codes::ZERO_REPLICAS, format!("with {copies} replicas, this job never runs"))
            .help("give it at least one, or remove the job");
    } else if pods > i64::from(i32::MAX) {
        let message = format!("this job would have {pods} pods, and JobSet takes at most {}", i32::MAX);
        replicas.conflict(parallelism, sink, message);
    }
}

fn check_dependencies(job: Cursor, position: usize, spec: Cursor, sink: &mut Sink) {
    let (dependencies, jobs) = (job.get("dependsOn"), spec.get("replicatedJobs"));
    let order = spec.at(&["startupPolicy", "startupPolicyOrder"]);
    if dependencies.is_set() && order.text() == "InOrder" {
        order
            .conflict(dependencies, sink, "`InOrder` cannot be combined with dependencies between jobs")
            .help("order the jobs in one of the two ways");
    }
    const MOST: usize = 5;
    if let Some(extra) = dependencies.items().nth(MOST) {
        let message = format!(
            "{} depends on {} groups, and JobSet allows {MOST}",
            quoted(job.get("name").text()),
            dependencies.count()
        );
        extra
            .report(sink, codes::INVALID_VALUE, message)
            .help(format!("keep {MOST} in `depends_on`, and make one of those depend on the rest"));
    }
    check_unique(dependencies.items(), "name", "dependency", sink);
    for name in dependencies.items().map(|dependency| dependency.get("name")) {
        match jobs.names().position(|job| job == name.text()) {
            None => name.check_reference(sink, JOB, jobs.names()),
            Some(other) if other == position => {
                name.report(sink, codes::CYCLE, format!("{} depends on itself", quoted(name.text())))
                    .help("it would never start; remove this dependency");
            }
            Some(other) if other > position => {
                let message = format!("a job can depend only on earlier jobs, and {} comes later", quoted(name.text()));
                name.report(sink, codes::INVALID_VALUE, message)
                    .help("use `depends_on` in the group, and pwc puts the jobs in order");
            }
            Some(_) => {}
        }
    }
}

fn check_failure_policy(policy: Cursor, jobs: Cursor, sink: &mut Sink) {
    let restarts = policy.get("maxRestarts");
    if restarts.int().is_some_and(i64::is_negative) {
        restarts
            .report(sink, codes::NEGATIVE_RESTARTS, "a negative `maxRestarts` allows no restart at all")
            .help("it does not mean unlimited; give a large number instead");
    }
    let strategy = policy.get("restartStrategy");
    if strategy.text() == "InPlaceRestart" {
        report_gate(strategy, "InPlaceRestart", codes::IN_PLACE_RESTART, sink);
        jobs.items().for_each(|job| check_in_place(job.at(&["template", "spec"]), strategy, sink));
    }
    check_unique(policy.get("rules").items(), "name", "rule name", sink);
    for rule in policy.get("rules").items() {
        for target in rule.get("targetReplicatedJobs").items() {
            target.check_reference(sink, JOB, jobs.names());
        }
        for pattern in rule.get("onJobFailureMessagePatterns").items() {
            if regex_syntax::ast::parse::Parser::new().parse(pattern.text()).is_err() {
                let message = format!("{} is not a regular expression, so it never matches", quoted(pattern.text()));
                pattern
                    .report(sink, codes::BAD_FAILURE_PATTERN, message)
                    .help("put a backslash before punctuation that stands for itself");
            }
        }
        let action = rule.get("action");
        if matches!(action.text(), "RestartJob" | "RestartJobAndIgnoreMaxRestarts") {
            report_gate(action, "RestartJob", codes::RESTART_JOB, sink);
            let mut counts = jobs.items().map(|job| job.get("replicas"));
            if let Some(replicas) = counts.find(|replicas| replicas.int() > Some(1024)) {
                action.conflict(replicas, sink, "jobs restart singly only with at most 1024 replicas");
            }
        }
    }
}

fn report_gate(value: Cursor, gate: &str, rule: Code, sink: &mut Sink) {
    let message = format!("JobSet refuses `{}` unless its `{gate}` feature gate is on", value.text());
    value.report(sink, rule, message).help("the gate is off by default; allow this warning if the cluster has it on");
}

fn check_in_place(job: Cursor, strategy: Cursor, sink: &mut Sink) {
    if job.get("backoffLimit").int() != Some(i32::MAX.into())
        || job.get("podReplacementPolicy").text() != "Failed"
        || job.get("completions").value != job.get("parallelism").value
    {
        strategy.report(sink, codes::CONFLICTING_KEYS, "the jobs are not set up for `InPlaceRestart`").help(
            "each needs `backoffLimit = 2147483647` and `podReplacementPolicy = \"Failed\"` in `patch.job`, \
             and as many completions as pods",
        );
    }
}

fn check_coordinator(coordinator: Cursor, jobs: Cursor, sink: &mut Sink) {
    let name = coordinator.get("replicatedJob");
    if !name.is_set() {
        return;
    }
    let Some(job) = jobs.named(name.text()) else {
        return name.check_reference(sink, JOB, jobs.names());
    };
    let spec = job.at(&["template", "spec"]);
    let (mode, completions) = (spec.get("completionMode"), spec.get("completions"));
    if mode.text_or("Indexed") != "Indexed" || !completions.exists() {
        name.conflict(mode, sink, "the coordinator's job must be `Indexed` and state its `completions`");
        return;
    }
    for (field, count) in [("jobIndex", job.get("replicas")), ("podIndex", completions)] {
        let (index, limit) = (coordinator.get(field), count.int().unwrap_or(1));
        if !(0..limit).contains(&index.int().unwrap_or(0)) {
            index
                .refuse(sink, &format!("counts from 0 and must be below the job's `{}`, {limit}", count.name))
                .also(count.span(), format!("{limit} because of this"));
        }
    }
}

/// pwc's addresses end in the JobSet's name, and are not recomputed after a patch.
fn check_addresses(jobset: Cursor, pod_sets: &[PodSet], sink: &mut Sink) {
    let network = jobset.at(&["spec", "network"]);
    let (has_names, subdomain) = (network.get("enableDNSHostnames"), network.get("subdomain"));
    let name = jobset.at(&["metadata", "name"]).text();
    let cause = if has_names.value == false {
        has_names
    } else if subdomain.text_or(name) != name {
        subdomain
    } else {
        return;
    };
    let mut variables =
        pod_sets.iter().flat_map(|pods| pods.containers()).flat_map(|container| container.get("env").items());
    if let Some(address) = variables.find(|variable| variable.get("value").text().contains(".$(JOBSET_NAME)")) {
        let message = format!("the address in {} would no longer resolve", quoted(address.get("name").text()));
        cause
            .report(sink, codes::UNRESOLVABLE_ADDRESS, message)
            .help("pods find each other under the JobSet's own name; leave this out, or set the variable in `env`");
    }
}

fn check_claims(jobset: Cursor, pod_sets: &[PodSet], sink: &mut Sink) {
    let policies = jobset.at(&["spec", "volumeClaimPolicies"]).items();
    let claims = policies.flat_map(|policy| policy.get("templates").items());
    let claims = claims.map(|claim| claim.get("metadata"));
    check_unique(claims.clone(), "name", "claim name", sink);
    for claim in claims {
        let (name, namespace) = (claim.get("name"), claim.get("namespace"));
        if namespace.is_set() {
            namespace.refuse(sink, "cannot be set on a claim template").help("claims go in the JobSet's namespace");
        }
        let full_name = format!("{}-{}", name.text(), jobset.at(&["metadata", "name"]).text());
        if full_name.len() > 63 {
            let message = format!("the claim would be called {}, past 63 characters", quoted(&full_name));
            name.report(sink, codes::NAME_TOO_LONG, message).help(format!("shorten it by {}", full_name.len() - 63));
        }
        let mut containers = pod_sets.iter().flat_map(|pods| pods.containers());
        if let Some(volume) = pod_sets.iter().find_map(|pods| pods.spec().get("volumes").named(name.text())) {
            name.conflict(volume, sink, format!("a pod has a volume called {} already", quoted(name.text())));
        } else if !containers.any(|container| container.get("volumeMounts").named(name.text()).is_some()) {
            name.report(sink, codes::INVALID_VALUE, format!("no container mounts the claim {}", quoted(name.text())))
                .help("add it to `volumeMounts` in `patch.container`");
        }
    }
}

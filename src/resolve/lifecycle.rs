//! When a JobSet restarts, and when it is done.

use std::collections::{BTreeSet, HashMap};

use super::context::{SpecContext, key_of, suggest_or_list};
use super::hosts::count;
use crate::base::diagnostic::codes;
use crate::base::source::At;
use crate::base::wording::quoted;
use crate::ir::choices::{Milestone, Target};
use crate::ir::{Group, HEAD_JOB, Lifecycle, PREEMPTION_CODES, Pathways, Retries};
use crate::spec::PodKeys;

pub fn resolve(groups: &[Group], pathways: Option<&Pathways>, cx: &mut SpecContext<'_>) -> Lifecycle {
    let keys = &cx.spec.workload;
    if let Some(timeout) = keys.timeout.filter(|timeout| timeout.seconds() == 0) {
        cx.sink
            .report(codes::INVALID_VALUE, timeout.span, "a timeout of 0 fails the job at once")
            .help("leave `timeout` out for no limit");
    }
    if cx.target == Target::Lws {
        return Lifecycle::default();
    }
    let max_restarts = count(keys.max_restarts, 0, cx.name.span);
    let has_main = pathways.is_none_or(|pathways| pathways.head.mains().next().is_some());
    Lifecycle {
        max_restarts,
        restart_codes: restart_codes(*max_restarts, has_main, cx),
        ignore_disruptions: keys.ignore_disruptions.filter(|ignore| **ignore).map(|ignore| ignore.with(())),
        timeout: keys.timeout,
        ttl: keys.ttl,
        done_when: match pathways {
            Some(_) => done_with_head(has_main, cx),
            None => done_with_groups(groups, cx),
        },
    }
}

/// What a pod's Job restarts by itself. An LWS has no Jobs, and Pathways has its own rules.
pub fn retries(keys: &PodKeys, cx: &mut SpecContext<'_>) -> Option<At<Retries>> {
    if cx.target == Target::Lws || cx.spec.pathways.is_some() {
        return None;
    }
    let pods = keys.max_pod_restarts.filter(|count| count.0 > 0);
    let Some(containers) = keys.max_container_restarts.filter(|count| count.0 > 0) else {
        return pods.map(|count| count.with(Retries::Pods(count.0)));
    };
    let workload = &cx.spec.workload;
    let need_failed_pods = [
        ("max_pod_restarts", key_of(&pods)),
        ("restart_on_exit_codes", key_of(&workload.restart_on_exit_codes)),
        ("ignore_disruptions", key_of(&workload.ignore_disruptions.filter(|ignore| **ignore))),
    ];
    if let Some((key, span)) = need_failed_pods.into_iter().find_map(|(key, span)| Some((key, span?))) {
        let message = format!("`max_container_restarts` cannot go with `{key}`");
        cx.sink
            .report(codes::CONFLICTING_KEYS, containers.key, message)
            .also(span, "Kubernetes applies this only to pods whose containers never restart")
            .help("keep one of them; `max_pod_restarts` replaces a failed pod, and goes with the other restart keys");
    }
    Some(containers.with(Retries::Containers(containers.0)))
}

fn restart_codes(max_restarts: u32, has_main: bool, cx: &mut SpecContext<'_>) -> Option<At<Vec<u8>>> {
    let written = cx.spec.workload.restart_on_exit_codes.as_ref()?;
    if !has_main {
        cx.sink
            .report(
                codes::EXIT_CODES_WITHOUT_MAIN,
                written.key,
                "`restart_on_exit_codes` judges the main container, and there is none",
            )
            .help("any failure of the head restarts the job, up to `max_restarts`");
        return None;
    }
    if max_restarts == 0 {
        cx.sink
            .report(
                codes::EXIT_CODES_WITHOUT_RESTARTS,
                written.key,
                "`restart_on_exit_codes` restarts nothing while `max_restarts` is 0",
            )
            .help("every failure ends the job; set `max_restarts`");
    }
    let codes: BTreeSet<u8> = written.iter().flat_map(|codes| codes.0.clone()).chain(PREEMPTION_CODES).collect();
    Some(written.with(Vec::from_iter(codes)))
}

fn done_with_head(has_main: bool, cx: &mut SpecContext<'_>) -> Vec<At<String>> {
    let written = cx.spec.workload.done_when.iter().flat_map(|names| names.iter());
    for name in written.filter(|name| !has_main || !["head", HEAD_JOB].contains(&name.as_str())) {
        cx.sink
            .report(codes::CONFLICTING_KEYS, name.span, format!("under Pathways, {} never completes", quoted(name)))
            .help("delete `done_when`: the job ends with the main container, or without one when it is deleted");
    }
    if has_main { vec![cx.name.with(HEAD_JOB.to_owned())] } else { Vec::new() }
}

fn done_with_groups(groups: &[Group], cx: &mut SpecContext<'_>) -> Vec<At<String>> {
    let written = cx.spec.workload.done_when.as_ref();
    let mut done_when: Vec<At<String>> = Vec::new();
    for name in written.iter().flat_map(|names| names.iter()) {
        if !groups.iter().any(|group| group.name == *name) {
            cx.sink
                .report(codes::UNKNOWN_REFERENCE, name.span, format!("there is no group {}", quoted(name)))
                .help(suggest_or_list(name, groups.iter().map(|group| group.name.as_str())));
        } else if !done_when.contains(name) {
            done_when.push(name.clone());
        }
    }
    if let Some(written) = written.filter(|names| names.is_empty()) {
        cx.sink
            .report(codes::INVALID_VALUE, written.span, "`done_when` names no group")
            .help("name the groups whose completion ends the job, or leave it out for all of them");
    }
    warn_of_unreached(groups, &done_when, cx);
    done_when
}

/// Warns of a group that waits for all of `done_when` to complete, since the job ends just as it would start.
fn warn_of_unreached(groups: &[Group], done_when: &[At<String>], cx: &mut SpecContext<'_>) {
    let Some(last) = done_when.last() else { return };
    // For each group, those that must complete before it starts, directly or not.
    let mut awaited: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for group in groups {
        let inherited = group.depends_on.iter().filter_map(|on| awaited.get(on.0.as_str())).flatten().copied();
        let own = group.depends_on.iter().filter(|on| on.1 == Milestone::Complete).map(|on| on.0.as_str());
        let completed: BTreeSet<_> = inherited.chain(own).collect();
        if done_when.iter().all(|name| completed.contains(name.as_str())) {
            cx.sink
                .report(
                    codes::GROUP_NEVER_STARTS,
                    group.name.span,
                    format!("the job is done before {} starts", quoted(&group.name)),
                )
                .also(last.span, "it ends with this, which the group waits for")
                .help("add the group to `done_when`");
        }
        awaited.insert(&group.name, completed);
    }
}

//! Queue, priority, restarts, time limits and order.

use std::collections::BTreeSet;

use super::container::seconds;
use super::draft::SpecDraft;
use super::inheritance;
use super::workload::{PodDraft, WorkloadDraft};
use crate::base::json::{Value, json};
use crate::import::exit_codes;
use crate::import::json::{common, is_empty, items, name, put, take, text};
use crate::ir::{PREEMPTION_CODES, PRIORITIES};
use crate::k8s::labels::kueue;

pub fn recognise(draft: &mut SpecDraft) {
    let is_pathways = draft.is_pathways();
    for workload in &mut draft.workloads {
        let annotation = take(&mut workload.object, &["metadata", "annotations", kueue::QUEUE]);
        if !annotation.is_null() && workload.object["metadata"]["labels"][kueue::QUEUE].is_null() {
            put(&mut workload.object, &["metadata", "labels", kueue::QUEUE], annotation);
            draft.notes.push("the queue was an annotation, and becomes the label that Kueue reads".into());
        }
        if workload.is_lws() {
            rollout(workload);
        }
    }
    let top = &mut draft.top;
    put(
        top,
        &["queue"],
        common(draft.workloads.iter().map(|workload| &workload.object["metadata"]["labels"][kueue::QUEUE])).cloned(),
    );
    let classes =
        draft.workloads.iter().flat_map(|workload| &workload.pods).map(|pod| &pod.wanted.spec["priorityClassName"]);
    if let Some(class) = common(classes.filter(|class| !is_pathways || !class.is_null())) {
        let is_built_in = PRIORITIES.iter().any(|(name, _)| class == name);
        put(top, &[if is_built_in { "priority" } else { "priority_class" }], class.clone());
    }

    let Some(workload) = draft.workloads.first_mut().filter(|workload| !workload.is_lws()) else {
        return;
    };
    let spec = &workload.object["spec"];
    put(top, &["ttl"], seconds(&spec["ttlSecondsAfterFinished"]));
    put(top, &["max_restarts"], spec["failurePolicy"]["maxRestarts"].clone());
    // Under Pathways the rules on exit codes apply only to the head.
    let governed = if is_pathways { workload.pods.get(..1).unwrap_or_default() } else { &workload.pods };
    if let Some(keys) = restart_keys(&spec["failurePolicy"], governed) {
        if top["max_restarts"].is_null() && !spec["failurePolicy"]["rules"].is_null() && is_empty(&keys) {
            draft
                .notes
                .push("with no restarts allowed, the rules on exit codes change nothing, and are left out".into());
        }
        inheritance::merge(top, &keys);
        draft.has_restart_keys = true;
    }
    if !is_pathways {
        put(top, &["done_when"], spec["successPolicy"]["targetReplicatedJobs"].clone());
        for pod in &mut workload.pods {
            for dependency in items(&pod.wanted.replicated["dependsOn"]) {
                put(&mut pod.keys, &["depends_on", name(dependency)], text(&dependency["status"]).to_lowercase());
            }
        }
    }
}

/// The keys that are equivalent to a JobSet's failure rules. `None` if keys cannot express them.
fn restart_keys(policy: &Value, pods: &[PodDraft]) -> Option<Value> {
    let (mut fails_on_code, mut ignores_disruptions, mut fails_on_deadline, mut has_pattern) =
        (false, false, false, false);
    for rule in items(&policy["rules"]) {
        let [reason] = items(&rule["onJobFailureReasons"]) else {
            return None;
        };
        let patterns = &rule["onJobFailureMessagePatterns"];
        match (text(&rule["action"]), text(reason)) {
            _ if !rule["targetReplicatedJobs"].is_null() => return None,
            ("FailJobSet", "PodFailurePolicy") if patterns.is_null() => fails_on_code = true,
            ("FailJobSet", "DeadlineExceeded") if patterns.is_null() => fails_on_deadline = true,
            ("RestartJobSetAndIgnoreMaxRestarts", "PodFailurePolicy") if !fails_on_code => {
                has_pattern = !patterns.is_null();
                if has_pattern && *patterns != json!(["has condition DisruptionTarget"]) {
                    return None;
                }
                ignores_disruptions = true;
            }
            _ => return None,
        }
    }

    let mut code_lists = Vec::new();
    for pod in pods {
        let (mut codes, mut disruption) = (None, None);
        for rule in items(&pod.wanted.job["podFailurePolicy"]["rules"]) {
            let exit = &rule["onExitCodes"];
            let is_main = pod.main.iter().any(|main| exit["containerName"] == *main);
            if rule["action"] == "FailJob" && exit["operator"] == "NotIn" && is_main {
                let values = items(&exit["values"]).iter().map(|code| u32::try_from(code.as_u64()?).ok());
                codes = Some(values.collect::<Option<BTreeSet<_>>>()?);
            } else if matches!(items(&rule["onPodConditions"]), [only] if only["type"] == "DisruptionTarget") {
                disruption = Some(text(&rule["action"]));
            } else {
                return None;
            }
        }
        let fits = match disruption {
            Some("FailJob") => ignores_disruptions && (has_pattern || codes.is_none()),
            Some("Count") | None => !ignores_disruptions,
            Some(_) => false,
        };
        if !fits || codes.is_some() != fails_on_code {
            return None;
        }
        code_lists.push(codes);
    }
    let mut keys = json!({});
    let codes = common(code_lists.into_iter())?;
    // Without restarts, every exit code fails the job anyway.
    let restarts = !policy["maxRestarts"].is_null();
    if restarts && let Some(mut codes) = codes {
        // pwc adds these itself, so they are written only where they are part of a range.
        for always in PREEMPTION_CODES.map(u32::from) {
            if !codes.contains(&(always - 1)) && !codes.contains(&(always + 1)) {
                codes.remove(&always);
            }
        }
        put(&mut keys, &["restart_on_exit_codes"], exit_codes(&codes));
    }
    put(&mut keys, &["ignore_disruptions"], ignores_disruptions.then_some(true));
    let deadline = common(pods.iter().map(|pod| &pod.wanted.job["activeDeadlineSeconds"]));
    match deadline.and_then(seconds) {
        Some(timeout) if fails_on_deadline || !restarts => put(&mut keys, &["timeout"], timeout),
        _ if fails_on_deadline => return None,
        _ => {}
    }
    Some(keys)
}

fn rollout(workload: &mut WorkloadDraft) {
    let spec = &workload.object["spec"];
    let restart = match text(&spec["leaderWorkerTemplate"]["restartPolicy"]) {
        "None" | "Default" => Some("pod"),
        "RecreateGroupAfterStart" => Some("group-after-start"),
        _ => None,
    };
    put(&mut workload.keys, &["lws", "restart"], restart);
    put(&mut workload.keys, &["lws", "start"], (spec["startupPolicy"] == "LeaderReady").then_some("leader-ready"));
    let rolling = &spec["rolloutStrategy"]["rollingUpdateConfiguration"];
    put(&mut workload.keys, &["lws", "max_surge"], rolling["maxSurge"].clone());
    put(&mut workload.keys, &["lws", "max_unavailable"], rolling["maxUnavailable"].clone());
    // LWS renamed this policy, and still takes the old name.
    if restart == Some("pod") {
        put(&mut workload.object, &["spec", "leaderWorkerTemplate", "restartPolicy"], "None");
    }
}

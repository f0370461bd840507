//! Keys that reach no pod. They only warn, so that one spec builds for every target and one base serves many specs.

use super::context::{SpecContext, key_of};
use super::patch::{self, Part};
use crate::base::diagnostic::codes;
use crate::base::source::Span;
use crate::document::keys_of;
use crate::ir::choices::{Capacity, Target};
use crate::spec::{HardwareKeys, MergedGroup, RoleKeys};

pub fn warn_of_target(cx: &mut SpecContext<'_>) {
    let (ignored, target) = match cx.target {
        Target::JobSet => (ignored_by_jobset(cx), "a JobSet"),
        Target::Lws => (ignored_by_lws(cx), "a LeaderWorkerSet"),
    };
    if let Some(stated) = cx.spec.workload.target.filter(|stated| **stated != cx.target) {
        cx.sink
            .report(
                codes::OVERRIDDEN_TARGET,
                stated.span,
                format!("`--target` makes {target} of a spec that asks for the other"),
            )
            .help("leave out `--target`, or delete `target` if the spec suits both");
    }
    for (key, span, instead) in ignored {
        if let Some(span) = span {
            cx.sink.report(codes::OTHER_TARGET, span, format!("`{key}` has no effect on {target}")).help(instead);
        }
    }
}

/// A group that names its own accelerator inherits no other hardware key, so one at the top may reach no group.
pub fn warn_of_uninherited_keys(cx: &mut SpecContext<'_>) {
    let groups = &cx.roles.groups;
    let sets = |role: &MergedGroup<'_>, key: &str| role.declared.get(key).key();
    if !groups.iter().all(|role| sets(role, "accelerator").is_some()) {
        return;
    }
    let written = cx.roles.top.among(keys_of::<HardwareKeys>());
    for key in written.filter(|key| !["accelerator", "replicas"].contains(key)) {
        if let Some(lacking) = groups.iter().find(|role| sets(role, &key).is_none()) {
            cx.sink
                .report(codes::UNINHERITED_KEY, key.span, format!("no group inherits `{key}`"))
                .also(
                    sets(lacking, "accelerator").unwrap_or_default(),
                    "a group that sets this inherits no other hardware key",
                )
                .help(format!("move `{key}` into the groups that it is meant for"));
        }
    }
}

/// A key that the target ignores, its span if it is written, and what happens instead.
type Ignored = (&'static str, Option<Span>, &'static str);

fn written_roles<'a>(cx: &SpecContext<'a>) -> impl Iterator<Item = &'a RoleKeys> + use<'a> {
    std::iter::once(&cx.spec.role).chain(cx.spec.groups.values().map(|group| &group.role))
}

fn ignored_by_jobset(cx: &SpecContext<'_>) -> Vec<Ignored> {
    let mut ignored = Vec::new();
    let is_plain = cx.spec.pathways.is_none();
    for role in written_roles(cx) {
        let replicas = role.hardware.replicas.filter(|replicas| is_plain && replicas.0 != 1);
        let leader = if is_plain { key_of(&role.leader) } else { None };
        ignored.extend([
            ("replicas", key_of(&replicas), "one copy runs; `slices` or `nodes` give one program more hosts"),
            ("leader", leader, "the first host runs what the others do; `[groups]` give a JobSet several kinds of pod"),
            (
                "lws",
                key_of(&role.serving.lws),
                "all pods start together, `max_restarts` decides restarts, and an edit needs a new JobSet",
            ),
            ("autoscale", key_of(&role.serving.autoscale), "its size stays fixed, and no autoscaler is emitted"),
        ]);
        let patches = patch::mentions(&role.program.patch, Part::Lws);
        ignored
            .extend(patches.map(|span| ("patch.lws", Some(span), "it is left out; `patch.jobset` changes the JobSet")));
    }
    ignored
}

fn ignored_by_lws(cx: &SpecContext<'_>) -> Vec<Ignored> {
    const RESTARTS: &str = "an LWS restarts after every exit, without limit; `lws.restart` says how much of a replica";
    const ENDS: &str = "an LWS never finishes; it runs until it is deleted";
    let keys = &cx.spec.workload;
    let is_flex =
        written_roles(cx).any(|role| role.hardware.capacity.is_some_and(|capacity| *capacity == Capacity::Flex));
    let mut ignored = vec![
        ("max_restarts", key_of(&keys.max_restarts), RESTARTS),
        ("restart_on_exit_codes", key_of(&keys.restart_on_exit_codes), RESTARTS),
        ("ignore_disruptions", key_of(&keys.ignore_disruptions), RESTARTS),
        ("ttl", key_of(&keys.ttl), ENDS),
        ("done_when", key_of(&keys.done_when), ENDS),
    ];
    if !is_flex {
        ignored.push(("timeout", key_of(&keys.timeout), ENDS));
    }
    if cx.spec.pathways.is_some() {
        ignored.push(("max_slice_restarts", key_of(&keys.max_slice_restarts), RESTARTS));
    } else {
        for group in cx.spec.groups.values() {
            ignored.push((
                "depends_on",
                key_of(&group.depends_on),
                "each group is a set of its own, and all start at once",
            ));
        }
    }
    for (key, instead) in [
        ("job_annotations", "an LWS has no Jobs; `annotations` and `pod_annotations` apply"),
        ("max_pod_restarts", RESTARTS),
        ("max_container_restarts", RESTARTS),
        ("pod_timeout", ENDS),
    ] {
        ignored.extend(cx.roles.pod_tables().map(|table| (key, table.get(key).key(), instead)));
    }
    let head = cx.spec.head.iter().map(|head| &head.patch);
    for keys in written_roles(cx).map(|role| &role.program.patch).chain(head) {
        let instead = "it is left out; `patch.pod` and `patch.lws` change an LWS";
        for (part, key) in [(Part::Job, "patch.job"), (Part::JobSet, "patch.jobset")] {
            ignored.extend(patch::mentions(keys, part).map(|span| (key, Some(span), instead)));
        }
    }
    ignored
}

//! Sorts a `patch` table into the parts that it changes.

use std::sync::Arc;

use super::context::{key_of, suggest_or_list};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, Span};
use crate::base::wording::{Extent, list, quoted};
use crate::document::dotted_key;
use crate::k8s::{Patch, Removal};
use crate::spec::{Fields, ObjectPatchKeys, PatchKeys, PodKeys, ProgramKeys, RoleKeys, Spec, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Container,
    AllContainers,
    Pod,
    Job,
    Lws,
    JobSet,
}

use Part::{AllContainers, Container, Job, JobSet, Lws, Pod};

const PARTS: [Part; 6] = [Container, AllContainers, Pod, Job, Lws, JobSet];

impl Part {
    pub fn key(self) -> &'static str {
        match self {
            Container => "container",
            AllContainers => "all_containers",
            Pod => "pod",
            Job => "job",
            Lws => "lws",
            JobSet => "jobset",
        }
    }
}

pub fn part(keys: &PatchKeys, part: Part) -> Patch {
    let removals = &keys.remove;
    match part {
        Container => patch(&keys.container, removals, part.key()),
        AllContainers => patch(&keys.all_containers, removals, part.key()),
        Pod => patch(&keys.pod, removals, part.key()),
        Job => patch(&keys.job, removals, part.key()),
        Lws => patch(&keys.lws, removals, part.key()),
        JobSet => patch(&keys.jobset, removals, part.key()),
    }
}

pub fn object<T>(keys: &ObjectPatchKeys<T>, sink: &mut Sink) -> Patch {
    check_removals(&keys.remove, &["object"], sink);
    patch(&keys.object, &keys.remove, "object")
}

/// The places in a `patch` table that concern one part.
pub fn mentions(keys: &PatchKeys, part: Part) -> impl Iterator<Item = Span> {
    let removals = removals(&keys.remove, part.key()).map(|removal| removal.written.span);
    table_key(keys, part).into_iter().chain(removals)
}

fn table_key(keys: &PatchKeys, part: Part) -> Option<Span> {
    match part {
        Container => key_of(&keys.container),
        AllContainers => key_of(&keys.all_containers),
        Pod => key_of(&keys.pod),
        Job => key_of(&keys.job),
        Lws => key_of(&keys.lws),
        JobSet => key_of(&keys.jobset),
    }
}

fn patch<T>(fields: &Option<At<Fields<T>>>, remove: &Words, part: &str) -> Patch {
    Patch { remove: removals(remove, part).collect(), merge: fields.as_ref().map(|fields| Arc::clone(&fields.written)) }
}

fn removals(paths: &Words, part: &str) -> impl Iterator<Item = Removal> {
    paths.iter().filter_map(move |path| {
        let mut steps = dotted_key(path)?.into_iter().map(|(step, _)| step);
        (steps.next()? == part).then(|| Removal { written: path.clone(), path: steps.collect() })
    })
}

/// Checks that each `patch` table of a workload touches only what stands beside it.
pub fn check_all(spec: &Spec, sink: &mut Sink) {
    check_role(&spec.role, &PARTS, sink);
    for group in spec.groups.values() {
        check_role(&group.role, &[Container, AllContainers, Pod, Job, Lws], sink);
    }
    if let Some(head) = &spec.head {
        check(&head.patch, &[Pod, Job, AllContainers], sink);
        check_helpers(&head.pod, sink);
    }
    if let Some(pathways) = &spec.pathways {
        let components = [&pathways.rm, &pathways.proxy, &pathways.worker].into_iter().flatten();
        let colocated = pathways.colocated_python.iter().map(|keys| &keys.patch);
        for keys in components.map(|keys| &keys.patch).chain(colocated) {
            check(keys, &[Container], sink);
        }
    }
}

fn check_role(keys: &RoleKeys, allowed: &[Part], sink: &mut Sink) {
    let mut check_program = |program: &ProgramKeys, allowed| {
        check(&program.patch, allowed, sink);
        check_helpers(&program.pod, sink);
    };
    check_program(&keys.program, allowed);
    if let Some(leader) = &keys.leader {
        check_program(&leader.program, &[Container, AllContainers, Pod]);
    }
}

fn check_helpers(keys: &PodKeys, sink: &mut Sink) {
    for helper in keys.sidecars.values().chain(keys.init.values()) {
        check(&helper.patch, &[Container], sink);
    }
}

fn check(keys: &PatchKeys, allowed: &[Part], sink: &mut Sink) {
    let names: Vec<_> = allowed.iter().map(|part| part.key()).collect();
    for part in PARTS.into_iter().filter(|part| !allowed.contains(part)) {
        if let Some(span) = table_key(keys, part) {
            sink.report(codes::UNKNOWN_KEY, span, format!("`patch.{}` cannot stand in this table", part.key()))
                .help(format!("a patch here reaches {}; move this one up to what it changes", list(&names, "and")));
        }
    }
    check_removals(&keys.remove, &names, sink);
}

fn check_removals(paths: &Words, parts: &[&str], sink: &mut Sink) {
    for path in paths.iter() {
        let example = parts.first().copied().unwrap_or_default();
        let (message, help) = match dotted_key(path).as_deref() {
            Some([(first, _), _, ..]) if parts.contains(&first.as_str()) => continue,
            Some([(first, _), _, ..]) => (
                format!("a path here cannot start with {}", quoted(first)),
                suggest_or_list(first, parts.iter().copied()).extent(Extent::Word),
            ),
            _ => (
                format!("{} is not the dotted path of a field", quoted(path)),
                format!("write `\"{example}.FIELD\"`, and quote odd parts: `'container.volumeMounts.\"/tmp\"'`").into(),
            ),
        };
        sink.report(codes::INVALID_VALUE, path.span, message).help(help);
    }
}

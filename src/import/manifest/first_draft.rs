//! The first draft: the keys that make pwc add things, such as hardware and Pathways, which no comparison could find.

use super::draft::{Reading, SpecDraft};
use super::workload::WorkloadDraft;
use super::{claims, debug, hosts, lifecycle, live, notes, pathways, serving};
use crate::base::json::{Value, json};
use crate::base::wording::Invalid;
use crate::import::json::{name, put};
use crate::k8s::Kind;

/// `objects` are the JobSet or the LWSs, and `others` the rest of the file.
pub fn first_draft(objects: &[Value], others: &[Value], reading: Reading) -> Result<SpecDraft, Invalid> {
    let workloads = objects.iter().map(WorkloadDraft::new).collect::<Result<_, _>>()?;
    let mut draft = SpecDraft { top: identity(objects), workloads, ..SpecDraft::default() };
    live::strip(&mut draft);
    let skipped = serving::adopt(&mut draft, others);
    let first_note = draft.notes.len();
    debug::recognise(&mut draft);
    if reading == Reading::Idiomatic {
        pathways::recognise(&mut draft);
    }
    let is_pathways = draft.is_pathways();
    for workload in &mut draft.workloads {
        let is_lws = workload.is_lws();
        for pod in &mut workload.pods {
            pod.find_program(is_lws, is_pathways, &mut draft.notes);
        }
        hosts::recognise(workload, is_pathways, reading);
        serving::recognise_drain(workload, is_pathways);
        hosts::check(workload, &mut draft.notes);
    }
    let skipped = claims::recognise(&mut draft, skipped, reading);
    draft.notes.splice(first_note..first_note, notes::skipped(&skipped));
    lifecycle::recognise(&mut draft);
    Ok(draft)
}

/// The keys `name`, `namespace` and `target`. Several LWSs are groups, each named `NAME-GROUP`.
fn identity(objects: &[Value]) -> Value {
    let metadata = objects.first().map_or(&Value::Null, |first| &first["metadata"]);
    let name = match name(metadata).rsplit_once('-') {
        Some((stem, _)) if objects.len() > 1 => stem,
        _ => name(metadata),
    };
    let mut keys = json!({ "name": name });
    put(&mut keys, &["namespace"], metadata["namespace"].clone());
    put(&mut keys, &["target"], objects.iter().any(|it| it["kind"] == Kind::LeaderWorkerSet).then_some("lws"));
    keys
}

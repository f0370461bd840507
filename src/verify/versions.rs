//! Fields that the releases named in `[cluster]` lack, or keep behind a gate. `k8s/since.rs` has the table.

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::units::Version;
use crate::k8s::since::{self, Gate, Needs};
use crate::k8s::view::Cursor;
use crate::k8s::{Kind, Release, Versions};

/// Without the tables that it holds. `kind` is that of the whole object.
pub fn check_table(table: Cursor, kind: Option<Kind>, versions: &Versions, sink: &mut Sink) {
    let place = match table.name {
        "spec" if table.get("containers").exists() => "pod",
        "spec" if table.get("template").exists() => "job",
        name => name,
    };
    for (name, value) in table.value.as_object().into_iter().flatten() {
        if let Some(needs) = Needs::of(place, name, value) {
            check_field(table.get(name), &needs, kind, versions, sink);
        }
    }
}

fn check_field(field: Cursor, needs: &Needs, kind: Option<Kind>, versions: &Versions, sink: &mut Sink) {
    let what = || needs.what.map_or_else(|| format!("`{}`", field.name), str::to_owned);
    if let Some(gate) = &needs.gate
        && *versions.kubernetes < gate.needed
    {
        return too_old(field, &what(), "Kubernetes", gate.on.unwrap_or(gate.needed), versions.kubernetes, sink);
    }
    let controller = match kind {
        Some(kind @ Kind::JobSet) => Some((kind, needs.jobset, versions.jobset, since::NEWEST_JOBSET)),
        Some(kind @ Kind::LeaderWorkerSet) => Some((kind, needs.lws, versions.lws, since::NEWEST_LWS)),
        _ => None,
    };
    match controller {
        Some((kind, None, _, newest)) => {
            field
                .report(sink, codes::FIELD_NOT_IN_CRD, format!("no {kind} up to {newest} has {}", what()))
                .help("its CRD would refuse the field or drop it; do without it, or check a newer CRD with `--crds`");
        }
        Some((kind, Some(needed), running, _)) if *running < needed => {
            too_old(field, &what(), kind.name(), needed, running, sink);
        }
        _ => {
            if let Some(gate) = &needs.gate
                && gate.on.is_none_or(|on| *versions.kubernetes < on)
            {
                gate_is_off(field, &what(), gate, versions.kubernetes, sink);
            }
        }
    }
}

fn gate_is_off(field: Cursor, what: &str, gate: &Gate, running: Release, sink: &mut Sink) {
    let (when, cure) = match gate.on {
        Some(on) => (format!("before Kubernetes {on}"), "upgrade Kubernetes and its key in `[cluster]`, or "),
        None => (format!("in every Kubernetes up to {}", since::NEWEST_KUBERNETES), ""),
    };
    field
        .report(sink, codes::KUBERNETES_GATE, format!("{what} needs the gate `{}`, which is off {when}", gate.name))
        .also(running.span(), format!("the cluster has {running}"))
        .help(format!("the field is dropped unless the cluster has turned the gate on; {cure}do without it"));
}

pub fn too_old(field: Cursor, what: &str, project: &str, needed: Version, running: Release, sink: &mut Sink) {
    field
        .report(sink, codes::VERSION_TOO_OLD, format!("{what} needs {project} {needed} or later"))
        .also(running.span(), format!("the cluster has {running}"))
        .help(format!("upgrade {project} and its key in `[cluster]`, or do without this"));
}

//! The values that a key can take: its choices, the catalogue's names, and what the spec's layers define.

use std::ops::Range;

use super::offer::{CompletionKind, Offer, entries};
use super::paths;
use crate::base::diagnostic::{Severity, codes};
use crate::base::wording::first_few;
use crate::document::{self, Accepted, Node};
use crate::editor::workspace::View;
use crate::editor::{runs, size};
use crate::fix::Slot;
use crate::hardware::{self, Row};
use crate::ir::{Cluster, with_default_priorities};
use crate::k8s::Kind;
use crate::resolve::ROLES;
use crate::spec::{Spec, split_role};
use crate::verify;

/// The offers, and the part of `inside`, the bytes of the value, that they replace.
pub fn offers(
    view: View<'_>,
    slot: &Slot,
    inside: Range<usize>,
    offset: usize,
    is_quoted: bool,
) -> (Vec<Offer>, Range<usize>) {
    let typed = view.text.get(inside.start..offset).unwrap_or_default();
    if let Some((_, expression)) = typed.rsplit_once("${{").filter(|(_, rest)| !rest.contains("}}")) {
        return variables(view, expression, offset);
    }
    let path = slot.keys();
    let suffix = match *path {
        ["extends"] => ".toml",
        [.., "mounts", _, "files"] => "",
        _ => {
            let mut offers = choices(view, slot, &path);
            offers.retain(|offer| !is_quoted || offer.kind != CompletionKind::Boolean);
            return (offers, inside);
        }
    };
    let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
    (paths::offers(view, folder, suffix), inside.start + folder.len()..inside.end)
}

/// `expression` is the part of one that comes before the cursor.
fn variables(view: View<'_>, expression: &str, offset: usize) -> (Vec<Offer>, Range<usize>) {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let dotted = expression.rsplit(|c| !is_in_name(c) && c != '.').next().unwrap_or_default();
    let mut path: Vec<&str> = dotted.split('.').collect();
    let typed = path.pop().unwrap_or_default();
    let variable = |name: &str| Offer::new(CompletionKind::Variable, name);
    let is_filter_or_text = expression[..expression.len() - dotted.len()].trim_end().ends_with(['|', '"', '\'']);
    let offers = match path.first() {
        _ if is_filter_or_text => Vec::new(),
        None => vec![variable("vars"), variable("name")],
        Some(&"vars") => {
            let usable = entries(view.node(&path)).filter(|(name, _)| name.chars().all(is_in_name));
            usable.map(|(name, _)| variable(name).detail(values_of(view, &[&path[..], &[name]].concat()))).collect()
        }
        Some(_) => Vec::new(),
    };
    let rest = view.text[offset..].split(|c| !is_in_name(c)).next().unwrap_or_default();
    (offers, offset - typed.len()..offset + rest.len())
}

/// A variable's value, or the first few if it is an axis of a sweep.
fn values_of(view: View<'_>, path: &[&str]) -> String {
    let Some(analysis) = view.analysis() else { return String::new() };
    let values = runs::distinct(analysis, |document| {
        let node = document.at(path).filter(|node| !node.is_broken())?;
        Some(node.value.scalar_text().unwrap_or_else(|| node.value.kind().to_owned()))
    });
    first_few(values.into_iter(), ", ")
}

fn choices(view: View<'_>, slot: &Slot, path: &[&str]) -> Vec<Offer> {
    let names = |path: &[&str]| Vec::from_iter(entries(view.node(path)).map(|(name, _)| Offer::text(name)));
    let Some(key) = view.reference().at(path) else { return words(slot) };
    let no_cluster = Cluster::default();
    let cluster = view.analysis().map_or(&no_cluster, |analysis| &analysis.cluster);
    let table = &path[..path.len() - 1];
    let pods = || names(&["groups"]).into_iter().chain(ROLES.map(Offer::text));
    match (table, key.name()) {
        (_, "accelerator") => accelerators(),
        (_, "topology") => topologies(view, table),
        ([], "queue") => queues(view, cluster),
        ([], "priority") => {
            let values = with_default_priorities(cluster.priorities.clone());
            let value = |name: &str| values.get(name).map(|priority| priority.value.value.to_string());
            let known = cluster.priority_names().map(|name| Offer::text(name).detail(value(name).unwrap_or_default()));
            known.chain(names(&["cluster", "priorities"])).collect()
        }
        ([], "workload_priority") => names(&["cluster", "workload_priorities"]),
        ([], "allow") => {
            let warnings = codes::with_rules().filter(|page| page.severity == Severity::Warning);
            warnings.map(|page| Offer::text(page.name).detail(page.summary()).docs(page.explanation())).collect()
        }
        ([], "done_when") => names(&["groups"]),
        ([.., "sidecars" | "init", _], "on") => pods().collect(),
        ([.., "mounts", _], "on") => {
            let role = split_role(path).0;
            let containers = ["sidecars", "init"].map(|kind| [[role, &[kind]].concat(), vec![kind]]);
            containers.concat().iter().flat_map(|path| names(path)).chain(pods()).collect()
        }
        (["cluster", ..], "cohort" | "parent") => {
            let joined = cluster.queues.iter().filter_map(|queue| queue.cohort.as_ref());
            names(&["cluster", "cohorts"]).into_iter().chain(joined.map(|name| Offer::text(name.as_str()))).collect()
        }
        (["cluster", ..], "admission_checks") => names(&["cluster", "admission_checks"]),
        _ if key.takes().contains("boolean") => booleans(),
        _ if key.choices.is_empty() => words(slot),
        _ => key.choices.iter().map(Offer::text).collect(),
    }
}

/// The choices of a value that is not under a key of pwc's own, as in `depends_on` and `patch`.
fn words(slot: &Slot) -> Vec<Offer> {
    match document::accepted_at::<Spec>(&slot.steps()) {
        Accepted::Words(words) => words.iter().copied().map(Offer::text).collect(),
        Accepted::Boolean => booleans(),
        _ => kubernetes_choices(&slot.keys()).iter().copied().map(Offer::text).collect(),
    }
}

fn booleans() -> Vec<Offer> {
    ["true", "false"].map(|truth| Offer::new(CompletionKind::Boolean, truth)).into()
}

/// Kubernetes' types take any text for a field such as `dnsPolicy`, so its choices come from the rule that checks it.
fn kubernetes_choices(path: &[&str]) -> &'static [&'static str] {
    const JOB: &[&str] = &["spec", "replicatedJobs", "template", "spec"];
    const POD: &[&str] = &["template", "spec"];
    let Some(start) = path.iter().position(|key| *key == "patch") else { return &[] };
    let (table, [_, patched, field @ ..]) = path.split_at(start) else { return &[] };
    let (kind, prefix) = match (table, *patched) {
        (_, "jobset") => (Kind::JobSet, Vec::new()),
        (_, "job") => (Kind::JobSet, JOB.to_vec()),
        (_, "pod") => (Kind::JobSet, [JOB, POD].concat()),
        (_, "container" | "all_containers" | "all-containers") => (Kind::JobSet, [JOB, POD, &["containers"]].concat()),
        (_, "lws") => (Kind::LeaderWorkerSet, Vec::new()),
        ([.., "serve"], "object") => (Kind::Service, Vec::new()),
        ([.., "autoscale"], "object") => (Kind::HorizontalPodAutoscaler, Vec::new()),
        _ => return &[],
    };
    verify::choices(kind, &[&prefix, field].concat())
}

fn queues(view: View<'_>, cluster: &Cluster) -> Vec<Offer> {
    if cluster.queues.is_empty() {
        // A `[cluster]` with a mistake resolves to nothing, so take the names as they are written.
        return entries(view.node(&["cluster", "queues"])).map(|(name, _)| Offer::text(name)).collect();
    }
    let offer = |name: &str, pools: Vec<&str>| Offer::text(name).detail(pools.join(", "));
    let all = cluster.local_queues();
    all.map(|(local, queue)| offer(&local.name, queue.quotas.iter().map(|it| it.flavor.as_str()).collect())).collect()
}

fn accelerators() -> Vec<Offer> {
    let general = hardware::general_names().map(Offer::text);
    general.chain(hardware::catalogue().iter().map(|row| Offer::text(&row.name).detail(size::of_row(row)))).collect()
}

/// Those that the accelerator of this table can have, which it may inherit from the top level.
fn topologies(view: View<'_>, table: &[&str]) -> Vec<Offer> {
    let own = view.node(&[table, &["accelerator"]].concat());
    let inherited = if table.first() == Some(&"cluster") { None } else { view.node(&["accelerator"]) };
    let Some(accelerator) = own.or(inherited).and_then(Node::text) else { return Vec::new() };
    let offer = |row: Row| {
        let topology = row.topology?;
        let selected = hardware::select(accelerator, Some(topology), None).ok()?;
        (selected.hardware == row.hardware).then(|| Offer::text(topology.to_string()).detail(size::of_row(&row)))
    };
    hardware::catalogue().into_iter().filter_map(offer).collect()
}

//! The notes for the user: mistakes that were repaired, objects that were skipped, and differences that remain.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::built::Built;
use super::draft::SpecDraft;
use super::normalize::Repairs;
use super::pathways_containers::is_component;
use super::pod_template::{EXCLUSIVE, NODE_TERMS, PodTemplate};
use super::variables;
use crate::base::wording::{list, quoted};
use crate::diff::{self, FieldChange, FieldPath, PathSegment};
use crate::import::json::{entries, items_mut, name, put, take, text, texts};
use crate::k8s::Kind;

pub fn repairs(repairs: &Repairs) -> impl Iterator<Item = String> {
    let kinds = [
        (&repairs.nulls, "these fields are null, and are read as absent"),
        (&repairs.unquoted, "Kubernetes refuses a number or a boolean in these fields, so they are read as text"),
        (
            &repairs.repeated,
            "these variables are defined twice; the last one counts, and what used an earlier one keeps its value",
        ),
    ];
    let found = kinds.into_iter().filter(|(paths, _)| !paths.is_empty());
    let named = repairs.generated_name.iter().map(|name| {
        format!("`generateName` becomes the name {}; give each run its own with `--set run_id=ID`", quoted(name))
    });
    named.chain(found.map(|(paths, what)| format!("{what}: {}", fold(paths.iter().map(String::as_str)).join(", "))))
}

pub fn skipped(objects: &[&Value]) -> Vec<String> {
    let note = |object: &&Value| {
        let why = match text(&object["kind"]) {
            kind if Kind::named(kind).is_some_and(Kind::is_workload) => {
                "a spec holds one workload, so import it from a file of its own"
            }
            "Service" if object["spec"]["clusterIP"] == "None" => {
                "the controller makes a headless Service named after the workload; keep this one if its name differs"
            }
            "" => return "skipped a document that is not a Kubernetes object".to_owned(),
            _ => "keep applying it beside pwc's output",
        };
        format!("skipped {}: {why}", title(object))
    };
    objects.iter().map(note).collect()
}

fn title(object: &Value) -> String {
    format!("{} {}", text(&object["kind"]).escape_debug(), quoted(name(&object["metadata"])))
}

pub fn compare(draft: &mut SpecDraft, built: &Built) {
    let (mut notes, is_pathways) = (Vec::new(), draft.is_pathways());
    let mut resolved = IndexSet::new();
    for (workload, object, twins) in built.pair(draft) {
        note_changes(&mut notes, &title(&workload.object), &diff::compare(&workload.object, object));
        let what = if workload.is_lws() { "pod template" } else { "replicated job" };
        for (pod, twin) in workload.pods.iter().zip(twins) {
            let built_containers = twin.containers_by_name();
            for container in pod.wanted.containers().filter(|it| !is_component(name(it))) {
                let names = variables::newly_defined(container, built_containers.get(name(container)));
                resolved.extend(names.into_iter().map(|name| format!("$({name})")));
            }
            let copies = pod.copies.iter().map(|copy| (copy, built.job(&copy.name).unwrap_or(twin)));
            for (wanted, twin) in [(&pod.wanted, twin)].into_iter().chain(copies) {
                let changes = diff::compare(&flat(wanted, is_pathways), &flat(twin, is_pathways));
                note_changes(&mut notes, &format!("{what} {}", quoted(&wanted.name)), &changes);
            }
        }
    }
    for (companion, twin) in built.companions(draft) {
        note_changes(&mut notes, &title(&companion.object), &diff::compare(&companion.object, twin));
    }
    if !resolved.is_empty() {
        notes.push(format!("the manifest uses {} without defining it; it now gets pwc's value", list(resolved, "and")));
    }
    draft.notes.extend(notes);
}

/// A template as one table, which makes for short paths.
fn flat(template: &PodTemplate, is_pathways: bool) -> Value {
    let mut template = template.clone();
    for container in template.containers_mut() {
        if is_pathways && is_component(name(container)) {
            let flags = texts(&container["args"]).into_iter().map(|flag| flag.split_once('=').unwrap_or((flag, "")));
            let flags: Value = flags.collect();
            put(container, &["args"], flags);
        }
        // A variable is one value, whatever its source.
        for variable in items_mut(container, "env") {
            let mut source = take(variable, &["valueFrom"]);
            source.sort_all_objects();
            let field = source["fieldRef"]["fieldPath"].as_str().map(|path| format!("<{path}>"));
            put(variable, &["value"], field.or((!source.is_null()).then(|| source.to_string())));
        }
    }
    let mut flat = json!({"name": template.name});
    // Listed one by one, a rule that pwc adds shows as that, and not as a change to the whole affinity.
    if !template.node_rules().is_empty() {
        let entry = |rule: &Value| {
            (format!("{} {}", text(&rule["key"]), text(&rule["operator"])), texts(&rule["values"]).join(","))
        };
        let rules: Value = template.node_rules().iter().map(entry).collect();
        take(&mut template.spec, &NODE_TERMS);
        put(&mut flat, &["nodeAffinity"], rules);
    }
    put(&mut flat, &["metadata"], template.metadata.clone());
    put(&mut flat, &["exclusive-topology"], take(&mut template.replicated, &EXCLUSIVE));
    for part in [&template.replicated, &template.job, &template.spec] {
        entries(part).for_each(|(field, value)| put(&mut flat, &[field], value.clone()));
    }
    flat
}

pub fn note_changes(notes: &mut Vec<String>, subject: &str, changes: &[FieldChange]) {
    let mut lines = vec![format!("the spec rebuilds {subject} with these differences:")];
    let mut added = IndexMap::<_, IndexSet<_>>::new();
    for FieldChange { path, old, new, is_order, .. } in changes {
        let is_item = matches!(path.0.last(), Some(PathSegment::Item(_)));
        match (old, new) {
            (Some(old), Some(new)) => {
                let order = if *is_order { "the order of " } else { "" };
                lines.push(format!("  changed {order}{path}: {} -> {}", brief(old), brief(new)));
            }
            (Some(_), None) if is_item => lines.push(format!("  dropped {path}")),
            (Some(old), None) => lines.push(format!("  dropped {path}: {}", brief(old))),
            (None, _) => {
                let (container, field) = shorten(path);
                added.entry(container).or_default().insert(field);
            }
        }
    }
    for (owner, paths) in added {
        let paths = fold(paths.iter().map(String::as_str)).join(", ");
        lines.push(if owner.is_empty() {
            format!("  added   {paths}")
        } else {
            format!("  added   to {owner}: {paths}")
        });
    }
    if lines.len() > 1 {
        notes.push(lines.join("\n"));
    }
}

/// Additions are many, so each is named by the start of its path. Returns its container, if any, and that start.
fn shorten(path: &FieldPath) -> (String, String) {
    let starts_with = |path: &[PathSegment], fields: &[&str]| matches!(path.first(), Some(PathSegment::Field(first)) if fields.contains(&first.as_str()));
    let is_in_container = starts_with(&path.0, &["containers", "initContainers"]) && path.0.len() > 2;
    let (container, rest) = path.0.split_at(if is_in_container { 2 } else { 0 });
    let depth = if starts_with(rest, &["metadata", "spec"]) { 3 } else { 2 };
    // One field of a volume decides who may read or write it, so it is named in full.
    let length = if starts_with(rest, &["volumes", "volumeMounts"]) {
        rest.len()
    } else if matches!(rest.get(depth - 1), Some(PathSegment::Item(_))) {
        depth + 1
    } else {
        depth
    };
    (FieldPath(container.to_vec()).to_string(), FieldPath(rest.iter().take(length).cloned().collect()).to_string())
}

/// Joins the paths of items of one list: `env[A, B]`.
fn fold<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut lists = IndexMap::<_, IndexSet<_>>::new();
    for path in paths {
        match path.strip_suffix(']').and_then(|path| path.rsplit_once('[')) {
            Some((list, item)) => {
                lists.entry(list).or_default().insert(item);
            }
            None => {
                lists.entry(path).or_default();
            }
        }
    }
    let joined = lists.into_iter().map(|(list, items)| {
        if items.is_empty() { list.to_owned() } else { format!("{list}[{}]", Vec::from_iter(items).join(", ")) }
    });
    joined.collect()
}

fn brief(value: &Value) -> String {
    const LONGEST: usize = 100;
    let whole = value.to_string();
    match whole.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", whole.get(..end).unwrap_or_default()),
        None => whole,
    }
}

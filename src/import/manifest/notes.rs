//! The notes for the user: mistakes that were repaired, objects that were skipped, and differences that remain.

use indexmap::IndexSet;

use super::built::Built;
use super::draft::SpecDraft;
use super::normalize::Repairs;
use super::pathways_containers::is_component;
use super::pod_template::{EXCLUSIVE, NODE_TERMS, PodTemplate};
use super::variables;
use crate::base::json::{Value, json};
use crate::base::wording::{list, quoted};
use crate::diff;
use crate::import::differences::{fold, note_changes};
use crate::import::json::{entries, items_mut, name, put, take, text, texts, title};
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

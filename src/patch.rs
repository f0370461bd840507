//! Applies the user's patches to lowered objects: every removal first, then merges from the innermost outwards.

mod merge;

use std::collections::HashSet;

use compact_str::CompactString;

use crate::base::SmallMap;
use crate::base::diagnostic::{Sink, codes};
use crate::base::json::{Value, json};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::wording::{Extent, list, quoted, suggest};
use crate::k8s::{Draft, Object, Origins, PendingPatch, Removal, item_name, items, text};
use merge::{is_empty_list, merge};

const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

/// For each removal, what to say if it finds nothing in any object, or `None` once it has. The key holds the
/// text as well as its place, because the entries that one expression gives share a span.
type Misses = SmallMap<(String, Span), Option<Miss>>;

struct Miss {
    step: String,
    /// What there is in its place.
    present: Vec<String>,
}

impl Miss {
    fn among(step: &str, names: impl Iterator<Item = impl ToString>) -> Self {
        let present = names.take(limits::SUGGESTIONS).map(|name| name.to_string()).collect();
        Self { step: step.to_owned(), present }
    }
}

pub fn apply(drafts: Vec<Draft>, sink: &mut Sink) -> Vec<Object> {
    let mut misses = Misses::new();
    let objects = drafts.into_iter().map(|draft| apply_to(draft, &mut misses)).collect();
    for (span, Miss { step, present }) in misses.into_iter().filter_map(|((_, span), miss)| Some((span, miss?))) {
        let help = match suggest(&step, present.iter().map(String::as_str)).map(|help| help.extent(Extent::Word)) {
            Some(help) => help,
            None if present.is_empty() => "delete this entry".into(),
            None => format!("at that place pwc emits {}", list(present.iter().take(20), "and")).into(),
        };
        sink.report(codes::NOTHING_TO_REMOVE, span, format!("the output has no {} to remove", quoted(&step)))
            .help(help);
    }
    objects
}

fn apply_to(draft: Draft, misses: &mut Misses) -> Object {
    let Draft { mut value, trace } = draft;
    let (mut origins, mut edits) = (trace.origins, trace.edits);
    edits.sort_by_key(|edit| std::cmp::Reverse(edit.at.len()));
    let mut orphans = Vec::new();
    for PendingPatch { at, patch } in &edits {
        for removal in &patch.remove {
            let key = (removal.written.value.clone(), removal.written.span);
            match remove(&mut value, &mut origins, at, removal) {
                Ok(volume) => {
                    orphans.extend(volume);
                    misses.insert(key, None);
                }
                Err(miss) => {
                    misses.entry(key).or_insert(Some(miss));
                }
            }
        }
    }
    // Only now, since a removal may name these mounts itself.
    for path in &orphans {
        unmount(&mut value, path);
    }
    if edits.iter().any(|edit| !edit.patch.remove.is_empty()) {
        drop_empty_lists(&mut value);
    }
    let pods: Vec<_> = (trace.for_added_containers.chunk_by(|one, other| one.at == other.at))
        .map(|common| (common, container_names(&mut value, &common[0].at)))
        .collect();
    for PendingPatch { at, patch } in edits {
        // A part that has been removed takes its own patches with it.
        if let Some((fields, written)) = patch.merge.as_deref()
            && let Ok((part, _)) = descend(&mut value, &at)
        {
            merge(part, fields, "");
            origins.entry(&at).absorb(written.clone());
        }
    }
    for (common, lowered) in pods {
        patch_added_containers(&mut value, &mut origins, common, &lowered);
    }
    Object { value, origins: origins.into() }
}

/// The names of the containers of the PodSpec at `path`.
fn container_names(root: &mut Value, path: &[CompactString]) -> HashSet<String> {
    let Ok((pod, _)) = descend(root, path) else { return HashSet::new() };
    let containers = CONTAINER_LISTS.into_iter().filter_map(|list| pod[list].as_array()).flatten();
    containers.map(|container| text(&container["name"]).to_owned()).collect()
}

/// Puts one pod's `all_containers` patches beneath each container that another patch added, so that the container's
/// own fields win. The containers in `lowered` have had those patches already.
fn patch_added_containers(root: &mut Value, origins: &mut Origins, common: &[PendingPatch], lowered: &HashSet<String>) {
    let Ok((pod, path)) = descend(root, &common[0].at) else { return };
    for list in CONTAINER_LISTS {
        for container in pod.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            let name = text(&container["name"]).to_owned();
            if name.is_empty() || lowered.contains(&name) {
                continue;
            }
            let origins = origins.entry(&path).entry(&[list, &name]);
            let own = (std::mem::replace(container, json!({ "name": name })), std::mem::take(origins));
            for (fields, written) in common.iter().filter_map(|it| it.patch.merge.as_deref()).chain([&own]) {
                merge(container, fields, "");
                origins.absorb(written.clone());
            }
        }
    }
}

/// The value at `path`, and that path with each list item under the name that origins know it by.
fn descend<'a>(mut value: &'a mut Value, path: &[CompactString]) -> Result<(&'a mut Value, Vec<CompactString>), Miss> {
    let mut steps = Vec::<CompactString>::with_capacity(path.len());
    for step in path {
        let field = steps.last().map_or("", CompactString::as_str);
        let (index, name) = find(value, field, step)?;
        let child = match value {
            Value::Array(items) => items.get_mut(index),
            other => other.as_object_mut().and_then(|fields| fields.values_mut().nth(index)),
        };
        value = child.ok_or_else(|| Miss { step: step.to_string(), present: Vec::new() })?;
        steps.push(name);
    }
    Ok((value, steps))
}

/// A list item answers to its key, to its `name` (a mount, a port, a rule) and to its `key` (a toleration).
fn find(parent: &Value, field: &str, step: &str) -> Result<(usize, CompactString), Miss> {
    if let Some(fields) = parent.as_object() {
        let index = fields.get_index_of(step).ok_or_else(|| Miss::among(step, fields.keys()))?;
        return Ok((index, step.into()));
    }
    let names = items(parent).iter().enumerate().map(|(index, item)| item_name(field, item, index));
    let by_alias = || {
        let index = items(parent).iter().position(|item| item["name"] == step || item["key"] == step)?;
        names.clone().enumerate().nth(index)
    };
    let found = names.clone().enumerate().find(|(_, name)| name == step).or_else(by_alias);
    found.map(|(index, name)| (index, name.into())).ok_or_else(|| Miss::among(step, names))
}

/// Gives the path of what it removed, if that was a volume of pwc's.
fn remove(
    root: &mut Value,
    origins: &mut Origins,
    part: &[CompactString],
    removal: &Removal,
) -> Result<Option<Vec<CompactString>>, Miss> {
    let whole = [part, &removal.path].concat();
    let Some((last, parents)) = whole.split_last() else {
        return Ok(None);
    };
    let (parent, mut steps) = descend(root, parents)?;
    let (index, name) = find(parent, steps.last().map_or("", CompactString::as_str), last)?;
    if let Some(items) = parent.as_array_mut() {
        items.remove(index);
    } else if let Some(fields) = parent.as_object_mut() {
        fields.shift_remove(last.as_str());
    }
    steps.push(name);
    // What the cluster then misses is this removal's doing.
    let origin = origins.entry(&steps);
    origin.set(removal.written.span);
    Ok(origin.is_added.then_some(steps))
}

/// Takes the volume at `path` out of the containers that pwc mounted it in.
fn unmount(root: &mut Value, path: &[CompactString]) {
    let [pod @ .., _, volume] = path else { return };
    let Ok((pod, _)) = descend(root, pod) else {
        return;
    };
    for field in CONTAINER_LISTS {
        let containers = pod.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten();
        for mounts in containers.filter_map(|container| container.get_mut("volumeMounts")?.as_array_mut()) {
            mounts.retain(|mount| mount["name"] != volume.as_str());
        }
    }
}

/// An empty list is stored as none, and would then differ from the manifest for ever.
fn drop_empty_lists(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !is_empty_list(value));
            fields.values_mut().for_each(drop_empty_lists);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_empty_lists),
        _ => {}
    }
}

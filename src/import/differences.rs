//! The note that lists how an object that the spec builds differs from the one that was imported.

use indexmap::{IndexMap, IndexSet};

use crate::base::json::Value;
use crate::diff::{FieldChange, FieldPath, PathSegment};

/// Adds no note if nothing differs.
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
pub fn fold<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<String> {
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

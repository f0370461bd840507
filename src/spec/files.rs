//! The files that a spec's mounts select. They are read before the spec is typed, so this looks at its tree.

use indexmap::IndexSet;

use super::inherit::merged_roles;
use crate::base::limits;
use crate::base::source::At;
use crate::document::{Node, Table, Value};
use crate::ship::Selection;

/// A group may inherit `files` and set `exclude`, so each role is looked at once it has inherited.
pub fn selections(document: &Node) -> IndexSet<Selection> {
    if !names_files(document) {
        return IndexSet::new();
    }
    let roles = merged_roles(document);
    let mounts = roles.iter().filter_map(|role| role.get("mounts")?.table()).flat_map(Table::values);
    let selection = |mount: &Node| {
        Some(Selection::new(&words(mount.get("files")?), &mount.get("exclude").map(words).unwrap_or_default()))
    };
    mounts.filter_map(selection).collect()
}

/// Whether a mount of this table, or of a role within it, has `files`.
fn names_files(role: &Node) -> bool {
    let named = |key| role.get(key).and_then(Node::table).into_iter().flat_map(Table::values);
    let mut inner = named("groups").chain(role.get("leader")).chain(role.get("head"));
    named("mounts").any(|mount| mount.get("files").is_some()) || inner.any(names_files)
}

/// What [`super::Words`] makes of a value. Typing reports whatever this passes over.
fn words(node: &Node) -> Vec<At<String>> {
    let items = match &node.value {
        Value::List(items) => items,
        _ => std::slice::from_ref(node),
    };
    let word = |item: &Node| Some(At::new(item.text().or(item.as_text.as_deref())?.to_owned(), item.span));
    items.iter().take(limits::WORDS).filter_map(word).collect()
}

/// How the names of a spec's ConfigMaps begin: with its `name`, as far as the first expression. The runs of a sweep
/// then share a ConfigMap, and other specs do not, so pruning one spec's cannot take another's files.
pub fn config_map_prefix(before_interpolation: &Node) -> String {
    let name = before_interpolation.get("name").and_then(Node::text).unwrap_or_default();
    let is_plain = |c: &char| c.is_ascii_lowercase() || c.is_ascii_digit() || *c == '-';
    let plain: String = name.chars().take(63).take_while(is_plain).collect();
    match plain.trim_matches('-') {
        "" => String::new(),
        stem => format!("{stem}-"),
    }
}

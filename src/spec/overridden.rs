//! Top-level keys that every group replaces.

use std::sync::Arc;

use super::HardwareKeys;
use super::inherit::{inherit, inheritable};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{SourceKind, SourceMap, Span};
use crate::base::wording::quoted;
use crate::document::{Node, Table, Value, keys_of};

/// Only keys from the spec's own file and from `--set` are reported. A base's are defaults, meant to be replaced.
pub fn warn_of_overridden_keys(document: &Node, sources: &SourceMap, sink: &mut Sink) {
    let Some(groups) = document.get("groups").and_then(Node::table).filter(|groups| !groups.is_empty()) else {
        return;
    };
    let mut unused = inheritable(document);
    let is_hardware = |key: &str| key != "replicas" && keys_of::<HardwareKeys>().contains(&key);
    // Under Pathways the head uses every key but those of the hardware.
    unused.retain(|key, _| document.get("pathways").is_none() || is_hardware(key));
    // A group that names its accelerator drops the other hardware keys, and `resolve` has its own warning for that.
    if groups.values().all(|group| group.get("accelerator").is_some()) {
        unused.retain(|key, _| !is_hardware(key) || groups.values().all(|group| group.get(key).is_some()));
    }
    for group in groups.values() {
        if unused.is_empty() {
            return;
        }
        let merged = inherit(unused.clone(), group, &mut Sink::default());
        drop_inherited(&mut unused, &merged);
    }

    let is_own = |key: Span| {
        key.source == document.span.source || sources.get(key.source).is_some_and(|it| it.kind == SourceKind::Flag)
    };
    Node::new(Value::from(unused), document.span).visit(&mut |path, node| {
        // A list's items have no keys of their own.
        if node.table().is_none() && node.key != node.span && is_own(node.key) && !node.is_broken() {
            let message = format!("every group overrides {}, so this has no effect", quoted(&path.join(".")));
            sink.report(codes::OVERRIDDEN_KEY, node.key, message).help("delete it, or set it in the groups");
        }
    });
}

fn drop_inherited(unused: &mut Table, merged: &Table) {
    unused.retain(|key, node| match (merged.get(key), &mut node.value) {
        (Some(Node { value: Value::Table(merged), .. }), Value::Table(inner)) => {
            drop_inherited(Arc::make_mut(inner), merged);
            !inner.is_empty()
        }
        (Some(theirs), _) => theirs.replaced.is_some_and(|replaced| replaced.key == node.key),
        (None, _) => true,
    });
}

//! How one layer lands on another. `extends`, `--set` and the inheritance of roles all come through here.

use std::collections::HashSet;
use std::sync::Arc;

use compact_str::CompactString;

use super::{Level, Node, Table, Value, dotted_key};
use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::base::source::At;
use crate::base::wording::{Extent, Help, quoted, suggest};

/// Tables merge and everything else replaces. A key keeps the place where it first appeared.
pub fn merge(base: &mut Table, layer: Table, level: Level) {
    if base.is_empty() {
        *base = layer;
        return;
    }
    base.reserve(layer.len());
    for (key, mut node) in layer {
        let Some(existing) = base.get_mut(&key) else {
            base.insert(key, node);
            continue;
        };
        if level != Level::Variables
            && let (Value::Table(below), Value::Table(above)) = (&mut existing.value, &mut node.value)
        {
            merge(Arc::make_mut(below), std::mem::take(Arc::make_mut(above)), level.below(&key));
            existing.as_text = None;
        } else if level == Level::Keys && key == "unset" {
            // A role's `unset` acts after all layers, so one layer's must not undo another's.
            let mut paths = std::mem::take(existing).into_items();
            let known: HashSet<_> = paths.iter().filter_map(|path| Some(path.text()?.to_owned())).collect();
            *existing = Node { key: node.key, ..Node::new(Value::Broken, node.span) };
            paths.extend(
                node.into_items().into_iter().filter(|path| path.text().is_none_or(|text| !known.contains(text))),
            );
            existing.value = Value::List(paths);
        } else {
            node.replaced = Some(At { value: (), span: existing.span, key: existing.key });
            *existing = node;
        }
    }
}

/// Drops from `base` each dotted key in `paths`, the value of an `unset` key.
pub fn unset(base: &mut Table, paths: &Node, sink: &mut Sink) {
    let items = match &paths.value {
        Value::List(items) => items.as_slice(),
        _ => std::slice::from_ref(paths),
    };
    if items.len() > limits::WORDS {
        sink.report(codes::LIMIT_EXCEEDED, paths.key, format!("`unset` takes at most {} keys", limits::WORDS))
            .help("unset the table that holds them, or extend a smaller base");
        return;
    }
    for item in items.iter().filter(|item| !item.is_broken()) {
        match item.text().map(dotted_key) {
            Some(Some(path)) => remove(base, path.into_iter().map(|(key, _)| key), item, sink),
            Some(None) => {
                sink.report(codes::INVALID_VALUE, item.span, "this is not a dotted key")
                    .help("write it as in a spec: `\"sidecars.metrics\"`, or `'labels.\"acme.com/team\"'`");
            }
            None => {
                let message = format!("`unset` takes dotted keys as text, not {}", item.value.kind());
                sink.report(codes::WRONG_TYPE, item.span, message).help("write `unset = [\"sidecars.metrics\"]`");
            }
        }
    }
}

fn remove(mut table: &mut Table, path: impl Iterator<Item = CompactString>, item: &Node, sink: &mut Sink) {
    let mut level = Level::Keys;
    let mut path = path.peekable();
    let mut help = None;
    while let Some(key) = path.next() {
        let key = level.fold(&key);
        level = level.below(&key);
        if !table.contains_key(&key)
            && let Some(similar) = suggest(&key, table.keys().take(limits::SUGGESTIONS).map(CompactString::as_str))
        {
            let text = format!("{} in place of {}?", similar.text.trim_end_matches('?'), quoted(&key));
            help = Some(Help { text, ..similar.extent(Extent::Word) });
        }
        if path.peek().is_none() && table.shift_remove(&key).is_some() {
            return;
        }
        match table.get_mut(&key).and_then(Node::table_mut) {
            Some(inner) => table = inner,
            None => break,
        }
    }
    let message = format!("there is no {} to unset", quoted(item.text().unwrap_or_default()));
    sink.report(codes::NOTHING_TO_REMOVE, item.span, message)
        .label("matches nothing that is inherited here")
        .help(help.unwrap_or_else(|| "delete this entry: `unset` drops only what is inherited".into()));
}

//! Characters that the API server keeps, but that do not survive the tools on the way to it.

use crate::base::diagnostic::{Sink, codes};
use crate::base::json::Value;
use crate::k8s::view::Cursor;

/// kubectl and kustomize write these out raw when they encode an object again, whatever pwc's spelling was.
fn is_fragile(character: char) -> bool {
    matches!(character, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')
}

pub fn check(node: Cursor, sink: &mut Sink) {
    match node.value {
        _ if !holds_fragile(node.value) => {}
        Value::Array(_) => node.items().for_each(|item| check(item, sink)),
        Value::Object(_) => node.entries().for_each(|field| check(field, sink)),
        _ => {
            let code = node.text().chars().find(|&c| is_fragile(c)).map_or(0, u32::from);
            let message = format!("`kubectl apply --server-side` and kustomize refuse or change U+{code:04X}");
            sink.report(codes::FRAGILE_CHARACTER, node.span(), message)
                .help("delete the character, or have the program make it; only `kubectl create` delivers it as it is");
        }
    }
}

/// Cheaper than following origins through an object that holds none.
fn holds_fragile(value: &Value) -> bool {
    match value {
        Value::String(text) => text.bytes().max() >= Some(0x7f) && text.contains(is_fragile),
        Value::Array(items) => items.iter().any(holds_fragile),
        Value::Object(fields) => fields.values().any(holds_fragile),
        _ => false,
    }
}

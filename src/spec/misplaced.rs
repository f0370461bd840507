//! Top-level keys that have slipped below the header of a table such as `[env]`.
//!
//! Such a table takes any name, so the slip would otherwise pass in silence.

use super::hints::{MOVE_UP, header, is_top_level, move_up};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::SourceMap;
use crate::document::{Level, Node, Value};

const TABLES_OF_NAMES: [&str; 12] = [
    "env",
    "vars",
    "labels",
    "annotations",
    "pod_labels",
    "pod_annotations",
    "job_annotations",
    "node_selector",
    "avoid_nodes",
    "ports",
    "flags",
    "xla_flags",
];

pub fn warn_of_misplaced_keys(document: &Node, sources: &SourceMap, sink: &mut Sink) {
    for (name, table) in TABLES_OF_NAMES.into_iter().filter_map(|name| Some((name, document.get(name)?))) {
        for (key, node) in table.table().into_iter().flatten() {
            let folded = Level::Keys.fold(key);
            let is_suspect = is_top_level(&folded) && document.get(&folded).is_none();
            let may_be_meant = || match name {
                "vars" => mentions(document, key, sources),
                "env" | "ports" | "xla_flags" => false,
                // Programs have flags such as `--nodes`, `--timeout` and `--workdir`.
                "flags" => !["image", "command", "accelerator", "slices", "queue"].contains(&key.as_str()),
                // Words such as `queue` and `priority` make ordinary labels.
                _ => {
                    matches!(node.value, Value::Text(_)) && !["image", "command", "accelerator"].contains(&key.as_str())
                }
            };
            if is_suspect
                && !may_be_meant()
                && let Some(header) = header(table.span, sources)
            {
                sink.report(codes::MISPLACED_KEY, node.key, format!("`{key}` looks like the top-level key"))
                    .label(format!("but is an entry of `{header}`"))
                    .also(table.span, "everything below this header belongs to it")
                    .help(MOVE_UP)
                    .fix(move_up(node.key));
            }
        }
    }
}

/// Whether an expression in the spec, as it was written, uses this variable.
fn mentions(node: &Node, variable: &str, sources: &SourceMap) -> bool {
    let is_used = |text: &str| text.contains("${{") && text.contains(variable);
    match &node.value {
        Value::List(items) if items.iter().any(|item| mentions(item, variable, sources)) => true,
        Value::Table(table) if table.values().any(|item| mentions(item, variable, sources)) => true,
        _ => sources.text(node.span).is_some_and(is_used),
    }
}

//! Cures for keys that are in the wrong table, or are another tool's word for something that pwc has.

mod foreign;

use std::sync::LazyLock;

pub use foreign::may_mean;

use super::{ContainerKeys, HardwareKeys, LayerKeys, PodKeys, ProgramKeys, ServingKeys, WorkloadKeys};
use crate::base::diagnostic::{Change, Fix, Sink, codes};
use crate::base::source::{SourceMap, Span};
use crate::base::wording::did_you_mean;
use crate::document::{Hint, Node, UnknownKey, Value, keys_of};

const MOVE_UP: &str = "move it above the first `[table]` header";

/// Keys that are values at the top level, and so must come before every header.
pub fn is_top_level(key: &str) -> bool {
    static KEYS: LazyLock<foldhash::HashSet<&str>> = LazyLock::new(|| {
        let tables = [
            keys_of::<WorkloadKeys>(),
            keys_of::<HardwareKeys>(),
            keys_of::<ContainerKeys>(),
            keys_of::<PodKeys>(),
            keys_of::<ProgramKeys>(),
            keys_of::<LayerKeys>(),
        ];
        tables.into_iter().flatten().copied().collect()
    });
    KEYS.contains(key)
}

/// The text of the `[header]` that opens a table, if one does.
fn header(table: Span, sources: &SourceMap) -> Option<String> {
    sources.text(table).filter(|text| text.starts_with('['))
}

pub fn cure(unknown: &UnknownKey, sources: &SourceMap) -> Option<Hint> {
    let key = unknown.key.replace('-', "_");
    let letters = |word: &str| word.to_lowercase().replace('_', "");
    let typed = letters(&key);
    let advise = |text: String| Some(Hint { help: text.into(), fix: None });
    if let Some(known) = unknown.known.iter().find(|known| letters(known) == typed) {
        return Some(Hint { help: did_you_mean(&unknown.key, &[known]).certain_if(true), fix: None });
    }
    let in_patch = unknown.known.iter().any(|known| known.contains(char::is_uppercase)) && unknown.known.len() > 5;
    if unknown.known.contains(&"exclusive") && keys_of::<HardwareKeys>().contains(&key.as_str()) {
        return advise("hardware keys describe the workers; choose the head's node with `head.node_selector`".into());
    }
    if is_top_level(&key) {
        return match header(unknown.table, sources) {
            Some(header) => {
                let help = format!("`{key}` is a top-level key, but here it belongs to `{header}`; {MOVE_UP}");
                Some(Hint { help: help.into(), fix: Some(move_up(unknown.key.span)) })
            }
            None if in_patch => None,
            None => advise(format!("`{key}` is a top-level key, and has no meaning in this table")),
        };
    }
    if in_patch {
        return None;
    }
    if key == "xla_flags" || keys_of::<ServingKeys>().contains(&key.as_str()) {
        return advise(format!("`[{key}]` stands at the top level, or in a group"));
    }
    foreign::translate(unknown, &typed).map(|(help, fix)| Hint { help: help.into(), fix })
}

/// A guess, since at the top level the key applies to more than the table that it may have been meant for.
fn move_up(key: Span) -> Fix {
    Fix::guess(MOVE_UP, Change::MoveToTop(key))
}

/// A table of free names takes any key, so one that slipped under its header would pass in silence.
pub fn warn_of_slipped_keys(document: &Node, sources: &SourceMap, sink: &mut Sink) {
    let free = [
        "env",
        "vars",
        "labels",
        "annotations",
        "pod_labels",
        "pod_annotations",
        "node_selector",
        "avoid_nodes",
        "ports",
        "flags",
        "xla_flags",
    ];
    for (name, table) in free.into_iter().filter_map(|name| Some((name, document.get(name)?))) {
        for (key, node) in table.table().into_iter().flatten() {
            let folded = key.replace('-', "_");
            let is_suspect = is_top_level(&folded) && document.get(&folded).is_none();
            // Words such as `queue` and `priority` make ordinary labels.
            let is_plausible = || match name {
                "vars" => mentions(document, key, sources),
                "env" | "ports" | "xla_flags" => false,
                // Programs have flags such as `--nodes`, `--timeout` and `--workdir`.
                "flags" => !["image", "command", "accelerator", "slices", "queue"].contains(&key.as_str()),
                _ => {
                    matches!(node.value, Value::Text(_)) && !["image", "command", "accelerator"].contains(&key.as_str())
                }
            };
            if is_suspect
                && !is_plausible()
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
    let is_used = |text: String| text.contains("${{") && text.contains(variable);
    match &node.value {
        Value::List(items) if items.iter().any(|item| mentions(item, variable, sources)) => true,
        Value::Table(table) if table.values().any(|item| mentions(item, variable, sources)) => true,
        _ => sources.text(node.span).is_some_and(is_used),
    }
}

//! Cures for keys that are in the wrong table, or are another tool's word for something that pwc has.

mod foreign;

use std::sync::LazyLock;

pub use foreign::may_mean;

use super::{ContainerKeys, HardwareKeys, LayerKeys, PodKeys, ProgramKeys, ServingKeys, WorkloadKeys};
use crate::base::diagnostic::{Change, Fix};
use crate::base::source::{SourceMap, Span};
use crate::base::wording::did_you_mean;
use crate::document::{Hint, Level, UnknownKey, keys_of};

pub const MOVE_UP: &str = "move it above the first `[table]` header";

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
pub fn header(table: Span, sources: &SourceMap) -> Option<&str> {
    sources.text(table).filter(|text| text.starts_with('['))
}

pub fn cure(unknown: &UnknownKey, sources: &SourceMap) -> Option<Hint> {
    let key = Level::Keys.fold(&unknown.key);
    let letters = |word: &str| word.to_lowercase().replace('_', "");
    let typed = letters(&key);
    let advise = |text: String| Some(Hint { help: text.into(), fix: None });
    if let Some(known) = unknown.known.iter().find(|known| letters(known) == typed) {
        return Some(Hint { help: did_you_mean(&unknown.key, &[known]).certain_if(true), fix: None });
    }
    // Kubernetes' types have camelCase fields. Of pwc's tables only a toleration has one, among its five keys.
    let in_patch = unknown.known.iter().any(|known| known.contains(char::is_uppercase)) && unknown.known.len() > 5;
    let in_head = unknown.known.contains(&"exclusive");
    if in_head && keys_of::<HardwareKeys>().contains(&key.as_str()) {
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
pub fn move_up(key: Span) -> Fix {
    Fix::guess(MOVE_UP, Change::MoveToTop(key))
}

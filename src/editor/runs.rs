//! A value as the user would write it, and the values that it takes in the runs of a sweep.

use compact_str::CompactString;
use indexmap::IndexSet;

use super::markdown::code;
use crate::base::wording::first_few;
use crate::compile::Analysis;
use crate::document::{Node, Value};

/// The distinct results of looking something up in each run. A spec without a sweep gives one at most.
pub fn distinct(analysis: &Analysis, look_up: impl Fn(&Node) -> Option<String>) -> IndexSet<String> {
    analysis.documents().filter_map(look_up).collect()
}

/// Markdown such as `` `1` ``, or `` `1`, `2`, depending on the run ``. `None` if there are no values.
pub fn in_words(values: &IndexSet<String>) -> Option<String> {
    let shown = first_few(values.iter().map(|value| code(value)), ", ");
    match values.len() {
        0 => None,
        1 => Some(shown),
        _ => Some(format!("{shown}, depending on the run")),
    }
}

/// `None` if any part of it could not be read. A float keeps its spelling, since that is what reaches the program.
pub fn as_toml(node: &Node) -> Option<String> {
    match &node.value {
        Value::Text(text) => Some(toml_edit::Value::from(text.as_str()).to_string()),
        Value::List(items) => {
            let items: Vec<String> = items.iter().map(as_toml).collect::<Option<_>>()?;
            Some(format!("[{}]", items.join(", ")))
        }
        Value::Table(table) if table.is_empty() => Some("{}".to_owned()),
        Value::Table(table) => {
            let entry = |(key, node): (&CompactString, _)| {
                Some(format!("{} = {}", toml_edit::Key::new(key.as_str()), as_toml(node)?))
            };
            let entries: Vec<String> = table.iter().map(entry).collect::<Option<_>>()?;
            Some(format!("{{ {} }}", entries.join(", ")))
        }
        scalar => scalar.scalar_text(),
    }
}

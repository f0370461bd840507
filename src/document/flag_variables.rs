//! `--set vars.NAME=VALUE`, which is read against what the files say of that variable.

use std::collections::HashSet;
use std::sync::Arc;

use super::interpolate::variables_read;
use super::{Node, Table, Value};
use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::wording::{quoted, suggest};

/// A variable that a flag sets and no file declares.
pub struct Undeclared {
    /// Its keys from `vars` on, as far as the first that no file has.
    path: Vec<String>,
    key: Span,
    /// The names that the files declare beside it.
    siblings: Vec<String>,
}

/// Makes numbers of the decimals in `flag` that the files do not give as text, and notes what they do not give at all.
pub fn read(flag: &mut Table, files: &Table, undeclared: &mut Vec<Undeclared>) {
    let none = Node::new(Value::from(Table::default()), Span::default());
    if let Some(variables) = flag.get_mut("vars") {
        read_at(variables, Some(files.get("vars").unwrap_or(&none)), &["vars"], undeclared);
    }
}

fn read_at(node: &mut Node, declared: Option<&Node>, path: &[&str], undeclared: &mut Vec<Undeclared>) {
    match &mut node.value {
        Value::Table(table) => {
            for (key, inner) in Arc::make_mut(table).iter_mut() {
                let path = [path, &[key]].concat();
                if let Some(siblings) = declared.and_then(Node::table).filter(|table| !table.contains_key(key)) {
                    undeclared.push(Undeclared {
                        path: path.iter().map(ToString::to_string).collect(),
                        key: inner.key,
                        siblings: siblings.keys().take(limits::SUGGESTIONS).map(ToString::to_string).collect(),
                    });
                }
                read_at(inner, declared.and_then(|declared| declared.get(key)), &path, undeclared);
            }
        }
        Value::Text(text) => {
            // Quotes ask for text, and make the value longer in the flag than it is.
            let is_bare = node.span.range().len() == text.len();
            if is_bare && text.parse().is_ok_and(f64::is_finite) && declared.and_then(Node::text).is_none() {
                node.as_text = Some(text.as_str().into());
                node.value = Value::Float(std::mem::take(text).into());
            }
        }
        _ => {}
    }
}

/// `document` must still hold its expressions.
pub fn warn_of_unread(undeclared: Vec<Undeclared>, document: &Node, sink: &mut Sink) {
    if undeclared.is_empty() {
        return;
    }
    let reads = variables_read(document);
    let whole: HashSet<&[&str]> = reads.iter().map(Vec::as_slice).collect();
    let passed: HashSet<&[&str]> = reads.iter().flat_map(|read| (1..read.len()).map(|end| &read[..end])).collect();
    let is_read = |path: &[&str]| passed.contains(path) || (1..=path.len()).any(|end| whole.contains(&path[..end]));
    let unread = undeclared.iter().map(|variable| (Vec::from_iter(variable.path.iter().map(String::as_str)), variable));
    for (path, variable) in unread.filter(|(path, _)| !is_read(path)).take(limits::MISTAKES) {
        let Some((name, parent)) = path.split_last() else { continue };
        let read_beside = reads.iter().filter_map(|read| read.strip_prefix(parent)?.first().copied());
        let known = variable.siblings.iter().map(String::as_str).chain(read_beside.take(limits::SUGGESTIONS));
        let help = suggest(name, known).unwrap_or_else(|| "use it in an expression, or leave out the flag".into());
        let message = format!("nothing declares or reads {}", quoted(&path.join(".")));
        sink.report(codes::UNUSED_VARIABLE, variable.key, message).help(help);
    }
}

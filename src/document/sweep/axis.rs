//! One key of `[sweep]`, and the values that its variable takes.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use crate::base::diagnostic::{Change, Fix, Retyped, Sink, codes};
use crate::base::digest;
use crate::base::wording::quoted;
use crate::document::interpolate::OPEN;
use crate::document::{Level, Node, Table, Value, merge};

#[derive(Clone)]
pub struct Axis {
    pub name: String,
    /// Never empty, and no two are alike.
    pub choices: Vec<Arc<Choice>>,
}

/// One value of an axis.
pub struct Choice {
    pub axis: String,
    /// Under the axis's key.
    pub node: Node,
    /// The value with each scalar as the text that was typed, which is what reaches a program.
    pub spelling: Json,
    /// Of the axis's name and `spelling`, whatever the order of a table's keys.
    pub digest: String,
}

impl Axis {
    /// `None` if it has a mistake. `is_intact` is false if the parser may have dropped a line of the document.
    pub fn read(name: &str, node: &Node, is_intact: bool, sink: &mut Sink) -> Option<Self> {
        let items = match &node.value {
            Value::List(items) if items.is_empty() => {
                sink.report(codes::INVALID_VALUE, node.key, format!("the axis {} has no values", quoted(name)))
                    .also(node.span, "this leaves the sweep with no runs")
                    .help("list at least one value, or delete the axis");
                return None;
            }
            Value::List(items) if items.iter().any(Node::is_broken) => return None,
            Value::List(items) => items,
            Value::Broken => return None,
            Value::Text(text) if text.contains(OPEN) => {
                sink.report(codes::BAD_EXPRESSION, node.span, "an axis takes no expression")
                    .help("list its values here; `--set 'sweep.NAME=[1, 2]'` replaces them");
                return None;
            }
            other => {
                let message = format!("an axis takes a list of values, not {}", other.kind());
                let error = sink.report(codes::WRONG_TYPE, node.span, message);
                if let Some(from) = other.scalar_text() {
                    let change = Change::Retype { span: node.span, from, to: Retyped::InBrackets };
                    error.fix(Fix::guess("put it in brackets", change));
                }
                error.help("write `[1, 2]`, or `[{ a = 1 }, { a = 2 }]`; one value belongs in `[vars]`, and top-level keys above the first header");
                return None;
            }
        };
        let mut choices = IndexMap::<String, Arc<Choice>>::new();
        for item in items {
            let choice = Choice::new(name, Node { key: node.key, ..item.clone() });
            if let Some(first) = choices.get(&choice.digest) {
                // The two may differ in a line that could not be read.
                if !is_intact && item.table().is_some() {
                    return None;
                }
                sink.report(
                    codes::DUPLICATE_ENTRY,
                    item.span,
                    format!("the axis {} has this value twice", quoted(name)),
                )
                .also(first.node.span, "it is here already")
                .help("delete one; to repeat a run, add an axis such as `seed = [0, 1]`");
                return None;
            }
            choices.insert(choice.digest.clone(), Arc::new(choice));
        }
        Some(Self { name: name.to_owned(), choices: choices.into_values().collect() })
    }

    /// Keeps the values that agree with the pin, so that their runs keep their names. If none does, it is laid over each.
    pub fn pinned(&self, pin: Option<&Node>) -> Self {
        let Some(pin) = pin else { return self.clone() };
        let agreeing = |are_alike: fn(&Node, &Node) -> bool| {
            Vec::from_iter(self.choices.iter().filter(|choice| agrees(&choice.node, pin, are_alike)).cloned())
        };
        let mut choices = agreeing(|one, other| spell(one) == spell(other));
        if choices.is_empty() {
            choices = agreeing(|one, other| spell(one) == spell(other) || is_same_number(one, other));
        }
        if choices.is_empty() {
            let changed = self.choices.iter().map(|choice| Choice::new(&self.name, overlaid(&choice.node, pin)));
            let distinct: IndexMap<_, _> = changed.map(|choice| (choice.digest.clone(), Arc::new(choice))).collect();
            choices = distinct.into_values().collect();
        }
        Self { name: self.name.clone(), choices }
    }
}

impl Choice {
    fn new(axis: &str, node: Node) -> Self {
        let spelling = spell(&node);
        let mut content = json!([axis, spelling]);
        content.sort_all_objects();
        Self { axis: axis.to_owned(), node, spelling, digest: digest::hex(content.to_string(), 16) }
    }
}

fn spell(node: &Node) -> Json {
    match &node.value {
        Value::List(items) => items.iter().map(spell).collect(),
        Value::Table(table) => table.iter().map(|(key, node)| (key.clone(), spell(node))).collect(),
        scalar => scalar.scalar_text().into(),
    }
}

/// Whether `value` has all that `pin` has. A pin may name a part of a table.
fn agrees(value: &Node, pin: &Node, are_alike: fn(&Node, &Node) -> bool) -> bool {
    match pin.table() {
        Some(parts) => parts.iter().all(|(key, pin)| value.get(key).is_some_and(|part| agrees(part, pin, are_alike))),
        None => are_alike(value, pin),
    }
}

/// Whether the pin is another spelling of the value, as `0.0003` is of `3e-4`.
fn is_same_number(value: &Node, pin: &Node) -> bool {
    let number = |node: &Node| node.value.scalar_text()?.parse::<f64>().ok();
    // Large integers, such as seeds, differ in digits that a float does not hold.
    let has_float = [value, pin].iter().any(|node| matches!(node.value, Value::Float(_)));
    has_float && value.text().is_none() && number(value).is_some() && number(value) == number(pin)
}

fn overlaid(value: &Node, pin: &Node) -> Node {
    let mut node = pin.clone();
    match (&value.value, &pin.value, &pin.as_text) {
        (Value::Table(below), Value::Table(above), _) => {
            let mut table = Table::clone(below);
            merge(&mut table, Table::clone(above), Level::Raw);
            node.value = Value::from(table);
        }
        // As for any variable that the files give as text.
        (Value::Text(_), Value::Float(_), Some(text)) => node.value = Value::Text(text.to_string().into()),
        _ => {}
    }
    node
}

//! Text that looks like an expression, and that pwc leaves as it is.

use super::OPEN;
use super::links::identifier;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::Invalid;
use crate::document::{Node, Value};

pub fn warn_in_vars(node: &Node, sink: &mut Sink) {
    match &node.value {
        Value::Text(text) if text.contains(OPEN) => {
            sink.report(codes::EXPRESSION_IN_VARS, node.span, "expressions in `[vars]` are not evaluated")
                .label("this stays as typed")
                .help("`[vars]` holds plain values; write the expression where the value is used");
        }
        Value::List(items) => items.iter().for_each(|item| warn_in_vars(item, sink)),
        Value::Table(table) => table.values().for_each(|item| warn_in_vars(item, sink)),
        _ => {}
    }
}

/// The first of the spec's variables that stands in another tool's brackets, as in `{{ vars.lr }}` or `${vars.lr}`.
pub fn near_miss(text: &str, vars: &Node) -> Option<Invalid> {
    text.match_indices("vars.").find_map(|(at, prefix)| {
        let (before, name) = (text[..at].trim_end(), identifier(&text[at + prefix.len()..]));
        let opener = ["{{", "${", "$(", "$"].into_iter().find(|opener| before.ends_with(opener))?;
        if before.ends_with(OPEN) || vars.get(name).is_none() {
            return None;
        }
        let message = format!("`{opener}` starts no expression, so `vars.{name}` is not filled in");
        Some(Invalid::new(message, format!("write `{OPEN} vars.{name} }}}}`")))
    })
}

//! A spec's values in the engine's form, and back.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Object, ObjectRepr, ValueKind};

use super::error::{self, ExpressionError};
use crate::base::limits;
use crate::base::source::Span;
use crate::document::{self, Node, Table};

/// A number or a boolean, with the text that it prints as. The engine would print `3.1`, `4.0` and `True`.
#[derive(Debug)]
struct Spelt {
    value: Value,
    spelling: String,
    /// A `--set` flag has no quotes to tell a number from text, so its value also serves as text.
    is_from_flag: bool,
}

impl Object for Spelt {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.value.is_true()
    }

    fn render(self: &Arc<Self>, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spelling)
    }
}

pub fn spelt(value: Value, spelling: String) -> Value {
    Value::from_object(Spelt { value, spelling, is_from_flag: false })
}

/// Gives a result of the engine the spelling that TOML has for it.
pub fn respell(value: Value) -> Value {
    let spelling = match computed_scalar(&value) {
        Some(document::Value::Integer(_)) if value.is_integer() => None,
        scalar => scalar.and_then(|scalar| scalar.scalar_text()),
    };
    match spelling {
        Some(spelling) => spelt(value, spelling),
        None => value,
    }
}

/// The value as arithmetic takes it.
pub fn plain(value: &Value) -> Value {
    value.downcast_object_ref::<Spelt>().map_or(value, |spelt| &spelt.value).clone()
}

/// As [`plain`], for all that a list or a table holds too.
pub fn plain_throughout(value: &Value) -> Value {
    let items = || value.try_iter().into_iter().flatten();
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => Vec::from_iter(items().map(|item| plain_throughout(&item))).into(),
        ValueKind::Map => {
            let entry = |key: Value| (key.clone(), plain_throughout(&value.get_item(&key).unwrap_or_default()));
            Value::from_object(BTreeMap::from_iter(items().map(entry)))
        }
        _ => plain(value),
    }
}

/// The value as an operation on text takes it.
pub fn as_text(value: &Value) -> Value {
    value.downcast_object_ref::<Spelt>().map_or_else(|| value.clone(), |spelt| spelt.spelling.as_str().into())
}

pub fn is_from_flag(value: &Value) -> bool {
    value.downcast_object_ref::<Spelt>().is_some_and(|spelt| spelt.is_from_flag)
}

pub fn is_text(value: &Value) -> bool {
    value.kind() == ValueKind::String
}

pub fn is_list(value: &Value) -> bool {
    matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable)
}

pub fn text_if_from_flag(value: &Value) -> Value {
    if is_from_flag(value) { as_text(value) } else { value.clone() }
}

pub fn table_to_engine(table: &Table) -> BTreeMap<String, Value> {
    table.iter().map(|(key, node)| (key.to_string(), to_engine(node))).collect()
}

fn to_engine(node: &Node) -> Value {
    let value = match &node.value {
        document::Value::Text(text) => return text.as_str().into(),
        document::Value::List(items) => return Vec::from_iter(items.iter().map(to_engine)).into(),
        document::Value::Table(table) => return table_to_engine(table).into(),
        document::Value::Broken => return Value::UNDEFINED,
        document::Value::Integer(number) => Value::from(*number),
        document::Value::Boolean(truth) => Value::from(*truth),
        // A flag's `007` is kept as a decimal number, for its spelling.
        document::Value::Float(text) => {
            text.parse::<i64>().map_or_else(|_| text.parse().unwrap_or(f64::NAN).into(), Value::from)
        }
    };
    let spelling = node.value.scalar_text().unwrap_or_default();
    Value::from_object(Spelt { value, spelling, is_from_flag: node.as_text.is_some() })
}

/// `room` counts down the values that may still be made.
pub fn from_engine(
    value: &Value,
    span: Span,
    room: &mut usize,
    depth: usize,
) -> Result<document::Value, ExpressionError> {
    let cost = 1 + value.as_str().map_or(0, |text| text.len() >> 10) * usize::from(depth > 0);
    if depth > limits::NESTING {
        return Err(ExpressionError::TooLarge);
    }
    *room = room.checked_sub(cost).ok_or(ExpressionError::TooLarge)?;
    if let Some(Spelt { value, spelling, .. }) = value.downcast_object_ref() {
        return Ok(match computed_scalar(value) {
            Some(scalar) if scalar.scalar_text().as_ref() == Some(spelling) => scalar,
            _ => document::Value::Float(spelling.clone()),
        });
    }
    let mut node = |item: &Value| Ok::<_, ExpressionError>(Node::new(from_engine(item, span, room, depth + 1)?, span));
    Ok(match value.kind() {
        ValueKind::String => document::Value::Text(value.to_string().into()),
        ValueKind::Bool | ValueKind::Number => computed_scalar(value).ok_or_else(error::unfit_values)?,
        ValueKind::Seq | ValueKind::Iterable => {
            document::Value::List(value.try_iter()?.map(|item| node(&item)).collect::<Result<_, _>>()?)
        }
        ValueKind::Map => {
            let entry = |key: Value| Ok((key.to_string().into(), node(&value.get_item(&key).unwrap_or_default())?));
            value.try_iter()?.map(entry).collect::<Result<document::Table, ExpressionError>>()?.into()
        }
        _ => return Err(error::undefined()),
    })
}

/// A boolean, or a number that TOML can hold. A whole result, such as that of `8 / 2`, is a whole number.
fn computed_scalar(value: &Value) -> Option<document::Value> {
    match value.kind() {
        ValueKind::Bool => Some(document::Value::Boolean(value.is_true())),
        ValueKind::Number => match (i64::try_from(value.clone()), f64::try_from(value.clone())) {
            (Ok(number), _) => Some(document::Value::Integer(number)),
            (_, Ok(number)) if number.is_finite() && !value.is_integer() => {
                Some(document::Value::Float(number.to_string()))
            }
            _ => None,
        },
        _ => None,
    }
}

//! Why a value does not fit its type: serde's error, kept as facts until it is put into words.

use std::fmt;
use std::sync::Arc;

use serde::de::{self, Expected, Unexpected};

use super::{Node, Value};
use crate::base::diagnostic::{Change, Diagnostic, Fix, Retyped, codes};
use crate::base::units::{Unit, Version};
use crate::base::wording::{Help, list, nearest, quoted, suggest_keyword};

#[derive(Debug)]
pub struct Mistake {
    pub misfit: Misfit,
    /// The way from the table being read down to the value, innermost step first.
    pub path: Vec<Step>,
}

#[derive(Debug)]
pub enum Misfit {
    Type {
        expected: String,
        shape: Shape,
    },
    Value {
        expected: String,
    },
    Choice {
        choices: &'static [&'static str],
    },
    Missing {
        key: &'static str,
    },
    /// This unit's parser refused the value.
    Unit(Unit),
    /// A type's own words.
    Custom(String),
}

/// The kind of value that a type wants.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Text,
    Number,
    Boolean,
    List,
    Table,
    Other,
}

#[derive(Debug)]
pub enum Step {
    Key(String),
    Item(usize),
}

impl Mistake {
    pub fn within(mut self, step: Step) -> Self {
        self.path.push(step);
        self
    }

    /// Notes what was being read, where the type itself has only words for that.
    pub fn wanting(mut self, wanted: Shape) -> Self {
        if let Misfit::Type { shape, .. } = &mut self.misfit {
            *shape = wanted;
        }
        self
    }

    pub fn of_unit(self, unit: Unit) -> Self {
        match self.misfit {
            Misfit::Custom(_) => Self { misfit: Misfit::Unit(unit), ..self },
            _ => self,
        }
    }

    /// The node at fault.
    pub fn locate<'a>(&self, root: &'a mut Node) -> Option<&'a mut Node> {
        self.path.iter().rev().try_fold(root, |node, step| match (&mut node.value, step) {
            (Value::Table(table), Step::Key(key)) => Arc::make_mut(table).get_mut(key.as_str()),
            (Value::List(items), Step::Item(index)) => items.get_mut(*index),
            _ => None,
        })
    }

    /// `None` when the mistake only follows from one that has been reported.
    pub fn describe(&self, node: &Node) -> Option<Diagnostic> {
        let subject = match self.path.as_slice() {
            [Step::Key(key), ..] => quoted(key),
            [Step::Item(_), Step::Key(key), ..] => format!("an item of {}", quoted(key)),
            _ => "this".to_owned(),
        };
        let found = node.value.scalar_text().map_or(node.value.kind().to_owned(), |text| quoted(&text));
        let cannot_be = || Diagnostic::new(codes::INVALID_VALUE, node.span, format!("{subject} cannot be {found}"));
        let (mut diagnostic, help) = match &self.misfit {
            Misfit::Type { expected, shape } => {
                let message = format!("{subject} takes {expected}, not {}", node.value.kind());
                let (help, fix) = retype(node, *shape).unwrap_or_else(|| (format!("write {expected} here"), None));
                (
                    Diagnostic { fix: fix.map(Box::new), ..Diagnostic::new(codes::WRONG_TYPE, node.span, message) },
                    help.into(),
                )
            }
            Misfit::Value { expected } => (cannot_be(), Help::from(format!("it takes {expected}"))),
            Misfit::Choice { choices } => {
                let takes = format!("{subject} takes {}", list(choices.iter(), "or"));
                let similar = node.text().and_then(|text| suggest_keyword(text, choices.iter().copied()));
                (cannot_be(), similar.map_or(Help::from(&takes), |similar| similar.and(&takes)))
            }
            Misfit::Missing { key } if node.get(key).is_some() => return None,
            // The misspelling is reported as an unknown key, with this one as its cure.
            Misfit::Missing { key } if nearest(key, node.table()?.keys().map(|key| key.as_str())).is_some() => {
                return None;
            }
            Misfit::Missing { key } => {
                let message = format!("{subject} has no `{key}`");
                (Diagnostic::new(codes::MISSING_KEY, node.span, message), format!("add `{key} = ...`").into())
            }
            Misfit::Unit(unit) => return Some(refusal(*unit, node).unwrap_or_else(cannot_be)),
            Misfit::Custom(text) => return Some(Diagnostic::new(codes::INVALID_VALUE, node.span, text)),
        };
        diagnostic.help(help);
        Some(diagnostic)
    }
}

fn refusal(unit: Unit, node: &Node) -> Option<Diagnostic> {
    let text = node.value.scalar_text()?;
    if let (Unit::Version, Value::Float(_)) = (unit, &node.value) {
        let mut diagnostic = Diagnostic::invalid(codes::INVALID_VALUE, node.span, Version::as_number());
        diagnostic.fix(rewrite(node, text, Retyped::InQuotes));
        return Some(diagnostic);
    }
    Some(Diagnostic::invalid(codes::INVALID_VALUE, node.span, unit.refusal(&text)?))
}

/// Help for a value that is right but for its type, and the fix if there is one.
fn retype(node: &Node, wanted: Shape) -> Option<(String, Option<Fix>)> {
    let advice = match (&node.value, wanted) {
        (Value::Text(_), Shape::Table) => "write `{ key = value }`, or a `[table]` header",
        (Value::Table(_), Shape::Text) => {
            "a dot in a key opens a table; quote a name that has one: `\"acme.com/team\" = \"ml\"`"
        }
        (Value::List(_), Shape::Table) => {
            "named things are tables keyed by name, such as `[sidecars.NAME]` or `env = { NAME = \"value\" }`"
        }
        _ => return retype_scalar(node, wanted).map(|(help, fix)| (help, Some(fix))),
    };
    Some((advice.to_owned(), None))
}

fn retype_scalar(node: &Node, wanted: Shape) -> Option<(String, Fix)> {
    let text = node.value.scalar_text().filter(|text| text.len() < 80 && !text.contains('\n'))?;
    let unquote = |bare: String| (format!("remove the quotes: `{bare}`"), Retyped::Bare(bare));
    let (help, to) = match (&node.value, wanted) {
        (Value::Text(_), Shape::Number) => unquote(text.trim().parse::<i64>().ok()?.to_string()),
        (Value::Text(_), Shape::Boolean) => unquote(text.trim().to_lowercase().parse::<bool>().ok()?.to_string()),
        (Value::Text(_), Shape::List) => {
            (format!("put each item in square brackets: `[\"{text}\"]`"), Retyped::InBrackets)
        }
        (_, Shape::List) => (format!("put it in square brackets: `[{text}]`"), Retyped::InBrackets),
        (_, Shape::Text) => (format!("put it in quotes: `\"{text}\"`"), Retyped::InQuotes),
        _ => return None,
    };
    Some((help, rewrite(node, text, to)))
}

fn rewrite(node: &Node, from: String, to: Retyped) -> Fix {
    let (title, is_safe) = match &to {
        // `"0644"` may be meant as octal.
        Retyped::Bare(bare) => ("remove the quotes", from.trim().eq_ignore_ascii_case(bare)),
        Retyped::InQuotes => ("put it in quotes", !matches!(node.value, Value::Boolean(_))),
        // `"a, b"` may be meant as two items.
        Retyped::InBrackets => ("put it in square brackets", !from.is_empty() && !from.contains([' ', ',', '['])),
    };
    Fix::guess(title, Change::Retype { span: node.span, from, to }).safe_if(is_safe)
}

/// serde's and k8s-openapi's names for their types, in the spec's terms.
fn plain(expected: &dyn Expected) -> (String, Shape) {
    let expected = expected.to_string();
    let (words, shape) = match expected.as_str() {
        "a string" => ("text", Shape::Text),
        "a boolean" => ("`true` or `false`", Shape::Boolean),
        "a sequence" => ("a list", Shape::List),
        "i32" => ("a whole number that fits 32 bits", Shape::Number),
        "u32" | "u64" => ("a whole number, 0 or more", Shape::Number),
        "i64" => ("a whole number", Shape::Number),
        "Quantity" => ("a quantity such as \"16Gi\"", Shape::Other),
        "IntOrString" => ("a whole number or text", Shape::Text),
        "Time" => ("a time such as \"2026-01-01T00:00:00Z\"", Shape::Other),
        "a map" => ("a table", Shape::Table),
        other if other.starts_with("struct ") || other.starts_with(char::is_uppercase) => ("a table", Shape::Table),
        other => (other, Shape::Other),
    };
    (words.to_owned(), shape)
}

impl From<Misfit> for Mistake {
    fn from(misfit: Misfit) -> Self {
        Self { misfit, path: Vec::new() }
    }
}

impl de::Error for Mistake {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Misfit::Custom(message.to_string()).into()
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let (expected, shape) = plain(expected);
        Misfit::Type { expected, shape }.into()
    }

    fn invalid_value(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Misfit::Value { expected: plain(expected).0 }.into()
    }

    fn missing_field(key: &'static str) -> Self {
        Misfit::Missing { key }.into()
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.misfit)
    }
}

impl std::error::Error for Mistake {}

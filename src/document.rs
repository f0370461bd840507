//! The tree of a spec's keys, in which every value remembers where it was written.

mod accepted;
mod deserializer;
mod extends;
mod files;
mod flag;
mod flag_variables;
mod interpolate;
mod jinja;
mod layer;
mod level;
mod link;
mod merge;
mod mistake;
mod parse;
mod project;
mod requires;
mod search;
mod straighten;
pub mod sweep;
mod syntax;
mod typed;
mod wrappers;

use std::sync::Arc;

pub use accepted::{Accepted, accepted_at};
pub use deserializer::UnknownKey;
pub use extends::{Loaded, load};
pub use files::{Files, OpenedRoot, Root};
pub use interpolate::{Undefined, full_name, interpolate, variable_links};
pub use layer::{Completeness, Layered, flags};
pub use level::Level;
pub use link::{Link, LinkKind};
pub use merge::{merge, unset};
pub use parse::{count_syntax_errors, dotted_key};
pub use project::Project;
pub use search::{Found, covers};
pub use typed::{Hint, keys_of, read, read_part};
pub use wrappers::{Both, Either, LongForm, Scalar};

use compact_str::CompactString;

use crate::base::SmallMap;
use crate::base::limits;
use crate::base::source::{At, Span};

pub type Table = SmallMap<CompactString, Node>;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    pub span: Span,
    /// The key that holds the value, or `span` again for a list item.
    pub key: Span,
    /// What the value is where its key wants text. Only `--set` values and whole expressions have this choice.
    pub as_text: Option<Box<str>>,
    /// Where the key and the value that this one overrides are written.
    pub replaced: Option<At<()>>,
    /// Whether its line is not TOML. Its value is then broken, and its key may be half-typed.
    pub is_malformed: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    Text(CompactString),
    Integer(i64),
    /// As typed, so that `1.10` and `3e-4` can reach a container unchanged.
    Float(String),
    Boolean(bool),
    List(Vec<Node>),
    /// Shared until it is changed, so that specs need not copy all that they inherit.
    Table(Arc<Table>),
    /// Stands in for a value that has been reported, and is passed over from then on.
    #[default]
    Broken,
}

impl Node {
    pub fn new(value: Value, span: Span) -> Self {
        Self { value, span, key: span, ..Self::default() }
    }

    pub fn table(&self) -> Option<&Table> {
        match &self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    pub fn table_mut(&mut self) -> Option<&mut Table> {
        match &mut self.value {
            Value::Table(table) => Some(Arc::make_mut(table)),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.table()?.get(key)
    }

    /// The value that these keys lead to.
    pub fn at(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |node, key| node.get(key))
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.table_mut()?.get_mut(key)
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A list's items, or else this one value.
    pub fn into_items(self) -> Vec<Self> {
        match self.value {
            Value::List(items) => items,
            _ => vec![self],
        }
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.value, Value::Broken)
    }

    /// Calls `each` with this value and all within it, and the keys that lead there. An item has the path of its list.
    pub fn visit<'a>(&'a self, each: &mut dyn FnMut(&[&'a str], &'a Self)) {
        self.visit_at(&mut Vec::new(), each);
    }

    fn visit_at<'a>(&'a self, path: &mut Vec<&'a str>, each: &mut dyn FnMut(&[&'a str], &'a Self)) {
        each(path, self);
        match &self.value {
            Value::List(items) => items.iter().for_each(|item| item.visit_at(path, each)),
            Value::Table(table) => {
                for (key, node) in table.iter() {
                    path.push(key);
                    node.visit_at(path, each);
                    path.pop();
                }
            }
            _ => {}
        }
    }

    /// Roughly the bytes of memory that this tree costs each phase.
    pub fn weight(&self) -> usize {
        limits::VALUE_WEIGHT
            + match &self.value {
                Value::Text(text) => text.len(),
                Value::List(items) => items.iter().map(Self::weight).sum(),
                Value::Table(table) => table.iter().map(|(key, node)| key.len() + node.weight()).sum(),
                _ => 0,
            }
    }

    /// The weight of a whole spec, less that of its `[cluster]`, which has limits of its own.
    pub fn weight_without_cluster(&self) -> usize {
        let entries = self.table().into_iter().flatten().filter(|(key, _)| *key != "cluster");
        limits::VALUE_WEIGHT + entries.map(|(key, node)| key.len() + node.weight()).sum::<usize>()
    }
}

impl From<Table> for Value {
    fn from(table: Table) -> Self {
        Self::Table(Arc::new(table))
    }
}

impl Value {
    /// The type, as a message names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Text(_) => "text",
            Self::Integer(_) => "a whole number",
            Self::Float(_) => "a decimal number",
            Self::Boolean(_) => "a boolean",
            Self::List(_) => "a list",
            Self::Table(_) => "a table",
            Self::Broken => "nothing",
        }
    }

    /// A scalar written out.
    pub fn scalar_text(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.as_str().into()),
            Self::Float(text) => Some(text.clone()),
            Self::Integer(number) => Some(number.to_string()),
            Self::Boolean(truth) => Some(truth.to_string()),
            Self::List(_) | Self::Table(_) | Self::Broken => None,
        }
    }
}

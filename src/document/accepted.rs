//! What a type accepts at some path, found by giving it something there that it cannot accept.

use std::cell::RefCell;

use serde::de::DeserializeOwned;

use super::deserializer::Reader;
use super::mistake::{Misfit, Mistake, Shape};
use super::{Level, Node, Table, Value};
use crate::base::source::Span;

pub enum Accepted {
    /// A table with these keys.
    Keys(Vec<&'static str>),
    /// One of these words.
    Words(&'static [&'static str]),
    Boolean,
    Other,
}

impl Accepted {
    pub fn is_table(&self) -> bool {
        matches!(self, Self::Keys(_))
    }
}

/// `None` in the path is an item of a list. This reaches where the schema does not: into Kubernetes' own types.
pub fn accepted_at<T: DeserializeOwned>(path: &[Option<&str>]) -> Accepted {
    const NO_KEY: &str = "\n";
    let unknown = RefCell::default();
    let node = nest(&[path, &[Some(NO_KEY)]].concat(), Level::Keys);
    let outcome = T::deserialize(Reader::new(&node, Some(&unknown)));
    match (unknown.into_inner().into_iter().find(|unknown| *unknown.key == NO_KEY), outcome) {
        (Some(unknown), _) => Accepted::Keys(unknown.known),
        (_, Err(Mistake { misfit: Misfit::Choice { choices }, path: steps })) if steps.len() == path.len() => {
            Accepted::Words(choices)
        }
        (_, Err(Mistake { misfit: Misfit::Type { shape: Shape::Boolean, .. }, path: steps }))
            if steps.len() == path.len() =>
        {
            Accepted::Boolean
        }
        _ => Accepted::Other,
    }
}

fn nest(path: &[Option<&str>], level: Level) -> Node {
    let value = match path {
        [] => Value::Broken,
        [None, rest @ ..] => Value::List(vec![nest(rest, level)]),
        [Some(key), rest @ ..] => {
            let key = level.fold(key);
            let node = nest(rest, level.below(&key));
            Value::from(Table::from_iter([(key, node)]))
        }
    };
    Node::new(value, Span::default())
}

//! From a place in a source to the key that is written there.

use super::{Node, Value};
use crate::base::source::Span;

/// A key or a value in a tree.
pub struct Found<'a> {
    /// The keys that lead to it. An item of a list has the path of the list.
    pub path: Vec<&'a str>,
    pub node: &'a Node,
    /// Whether the place is on the key, and not in the value.
    pub is_key: bool,
}

impl Node {
    /// The innermost keys and values that cover `span`. There are several if an expression copied a variable.
    pub fn find(&self, span: Span) -> Vec<Found<'_>> {
        let mut found = Vec::new();
        self.search_children(span, &mut Vec::new(), &mut found);
        found
    }

    fn search<'a>(&'a self, span: Span, is_key: bool, path: &mut Vec<&'a str>, found: &mut Vec<Found<'a>>) {
        let before = found.len();
        self.search_children(span, path, found);
        if found.len() == before && (is_key || covers(self.span, span)) {
            found.push(Found { path: path.clone(), node: self, is_key });
        }
    }

    fn search_children<'a>(&'a self, span: Span, path: &mut Vec<&'a str>, found: &mut Vec<Found<'a>>) {
        match &self.value {
            Value::List(items) => {
                for item in items {
                    item.search(span, false, path, found);
                }
            }
            Value::Table(table) => {
                for (key, node) in table.iter() {
                    path.push(key);
                    node.search(span, covers(node.key, span), path, found);
                    path.pop();
                }
            }
            _ => {}
        }
    }
}

/// Whether `inner` lies within `outer`. A cursor at either end does.
pub fn covers(outer: Span, inner: Span) -> bool {
    let (outside, inside) = (outer.range(), inner.range());
    outer.source == inner.source && outside.start <= inside.start && inside.end <= outside.end
}

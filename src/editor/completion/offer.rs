//! Something that could be written, before it gets its quotes.

use crate::document::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// A key that `=` follows.
    Key,
    /// A key that other keys may follow.
    Table,
    Text,
    Boolean,
    Variable,
    File,
    Folder,
}

pub struct Offer {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    pub docs: String,
}

impl Offer {
    pub fn new(kind: CompletionKind, label: impl Into<String>) -> Self {
        Self { label: label.into(), kind, detail: String::new(), docs: String::new() }
    }

    pub fn text(label: impl Into<String>) -> Self {
        Self::new(CompletionKind::Text, label)
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn docs(self, docs: impl Into<String>) -> Self {
        Self { docs: docs.into(), ..self }
    }
}

/// The entries of a table, without those that are still being typed.
pub fn entries(table: Option<&Node>) -> impl Iterator<Item = (&str, &Node)> {
    table
        .and_then(Node::table)
        .into_iter()
        .flatten()
        .filter(|(_, node)| !node.is_malformed)
        .map(|(name, node)| (name.as_str(), node))
}

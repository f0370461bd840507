//! Keys that several pods inherit. Such a key need not suit each of them, but it has to suit one.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

/// The path of a key from the top of the spec, through the table in which it is written.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct KeyPath(Vec<String>);

impl KeyPath {
    pub fn new(steps: &[&str]) -> Self {
        Self(steps.iter().map(ToString::to_string).collect())
    }

    /// The item of this list that is `word`.
    pub fn item(&self, word: &str) -> Self {
        Self([self.0.as_slice(), &[word.to_owned()]].concat())
    }
}

#[derive(Default)]
pub struct Usage {
    if_unused: IndexMap<KeyPath, Diagnostic>,
    used: HashSet<KeyPath>,
}

impl Usage {
    /// Starts a diagnostic that is dropped if any pod turns out to use `key`.
    pub fn unless_used(&mut self, key: KeyPath, code: Code, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.if_unused.entry(key).or_insert_with(|| Diagnostic::new(code, span, message))
    }

    pub fn mark_used(&mut self, key: KeyPath) {
        self.used.insert(key);
    }

    pub fn is_used(&self, key: &KeyPath) -> bool {
        self.used.contains(key)
    }

    pub fn unused(self) -> impl Iterator<Item = Diagnostic> {
        self.if_unused.into_iter().filter(move |(key, _)| !self.used.contains(key)).map(|(_, diagnostic)| diagnostic)
    }
}

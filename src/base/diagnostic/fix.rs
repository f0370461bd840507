//! The change to a spec that would cure a diagnostic.

use crate::base::source::Span;
use crate::base::wording::{Correction, quoted};

/// A phase knows spans and values, but not how they were typed: a value may be the result of an expression, or be
/// derived from another. So a fix says what it expects to find, and `crate::fix` offers it only where that is so.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    /// An imperative, such as ``replace `slcies` with `slices` ``.
    pub title: String,
    /// Whether the result is certain to be what the author meant.
    pub is_safe: bool,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// Respells a key or a text, inside whatever quotes it has.
    Respell(Span, Correction),
    /// Writes the scalar `from` as a value of another type.
    Retype { span: Span, from: String, to: Retyped },
    /// Replaces the key `from` with the dotted key `to`. With a `value`, that takes the place of `true`.
    Rekey { span: Span, from: String, to: &'static str, value: Option<&'static str> },
    /// Moves the statement with this key above the first table header.
    MoveToTop(Span),
    /// Ready-made edits, from a phase that has the source text. They are in order, and do not overlap.
    Edits(Vec<Edit>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Retyped {
    /// This number or boolean.
    Bare(String),
    InQuotes,
    InBrackets,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub replacement: String,
}

impl Change {
    /// Where it starts.
    pub fn span(&self) -> Span {
        match self {
            Self::Respell(span, _) | Self::Retype { span, .. } | Self::Rekey { span, .. } | Self::MoveToTop(span) => {
                *span
            }
            Self::Edits(edits) => edits.first().map(|edit| edit.span).unwrap_or_default(),
        }
    }
}

impl Fix {
    pub fn guess(title: impl Into<String>, change: Change) -> Self {
        Self { title: title.into(), is_safe: false, change }
    }

    pub fn safe_if(self, is_safe: bool) -> Self {
        Self { is_safe, ..self }
    }

    pub fn respell(span: Span, correction: Correction) -> Self {
        Self {
            title: format!("replace {} with {}", quoted(&correction.from), quoted(&correction.to)),
            is_safe: correction.is_certain,
            change: Change::Respell(span, correction),
        }
    }
}

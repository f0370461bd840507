//! Reports at a field of an object, which point at the text that caused it.

use std::collections::HashSet;

use crate::base::diagnostic::{Code, Diagnostic, Sink, codes};
use crate::base::source::Span;
use crate::base::wording::{Invalid, list, quoted, suggest};
use crate::k8s::view::Cursor;

pub trait Blame: Sized {
    fn report(self, sink: &mut Sink, code: Code, message: impl Into<String>) -> &mut Diagnostic;

    /// Reports that `problem`, a phrase such as "must be positive", is true of this field.
    fn refuse<'s>(self, sink: &'s mut Sink, problem: &str) -> &'s mut Diagnostic;

    /// Reports that this field and `other` cannot both hold. If the user wrote out only `other`, that is the cause.
    fn conflict(self, other: Self, sink: &mut Sink, message: impl Into<String>) -> &mut Diagnostic;

    /// Checks the syntax of this text.
    fn check_name(self, sink: &mut Sink, syntax: fn(&str) -> Result<(), Invalid>);

    /// Checks that this text is one of `known`, which are the pod's or the workload's `noun`s.
    fn check_reference<'k>(self, sink: &mut Sink, noun: &str, known: impl Iterator<Item = &'k str> + Clone);
}

impl Blame for Cursor<'_> {
    fn report(self, sink: &mut Sink, code: Code, message: impl Into<String>) -> &mut Diagnostic {
        sink.report(code, self.span(), message)
    }

    fn refuse<'s>(self, sink: &'s mut Sink, problem: &str) -> &'s mut Diagnostic {
        self.report(sink, codes::INVALID_VALUE, format!("`{}` {problem}", self.name))
    }

    fn conflict(self, other: Self, sink: &mut Sink, message: impl Into<String>) -> &mut Diagnostic {
        if other.is_named_by_user() && !self.is_named_by_user() {
            return other.conflict(self, sink, message);
        }
        let label = format!("`{}` comes from here", other.name);
        let diagnostic = self.report(sink, codes::CONFLICTING_KEYS, message);
        if other.exists() { diagnostic.also(other.span(), label) } else { diagnostic }
    }

    fn check_name(self, sink: &mut Sink, syntax: fn(&str) -> Result<(), Invalid>) {
        if let Err(invalid) = syntax(self.text()) {
            report_name(sink, self.span(), invalid);
        }
    }

    fn check_reference<'k>(self, sink: &mut Sink, noun: &str, known: impl Iterator<Item = &'k str> + Clone) {
        let name = self.text();
        if known.clone().any(|known| known == name) {
            return;
        }
        let help = match suggest(name, known.clone()) {
            Some(help) => help,
            None if known.clone().next().is_none() => format!("add the {noun}, or remove this").into(),
            None => format!("use {}", list(known.take(20), "or")).into(),
        };
        let message = format!("there is no {noun} called {}", quoted(name));
        self.report(sink, codes::UNKNOWN_REFERENCE, message).help(help);
    }
}

/// Reports a verdict of `names`, under the code for its length where that is the fault.
pub fn report_name(sink: &mut Sink, span: Span, invalid: Invalid) -> &mut Diagnostic {
    let code = if invalid.is_too_long { codes::NAME_TOO_LONG } else { codes::INVALID_NAME };
    sink.invalid(code, span, invalid)
}

/// Keeps only the first error at each place, since one piece of text can reach many fields and break a rule in each.
pub fn first_errors(found: Sink) -> Vec<Diagnostic> {
    let mut blamed = HashSet::new();
    let mut diagnostics = found.finish();
    diagnostics.retain(|diagnostic| {
        let span = diagnostic.primary.span;
        !diagnostic.is_error() || span.is_nowhere() || blamed.insert(span)
    });
    diagnostics
}

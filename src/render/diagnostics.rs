//! Diagnostics as text: for people, for programs, and for GitHub.

mod frames;
mod human;
mod machine;
mod window;

use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::source::SourceMap;
use crate::base::wording::counted;

pub use human::{Colour, excerpt, failure, human};
pub use machine::{github, json, sarif, uri_path};

/// What one run found.
pub struct Report<'a> {
    pub diagnostics: &'a [Diagnostic],
    pub sources: &'a SourceMap,
    /// The first spec of the run, for formats that need a file where the cause is a flag.
    pub spec: Option<&'a str>,
    /// If so, a mistake in a base has to say which of them it concerns.
    pub has_several_specs: bool,
}

impl Report<'_> {
    pub fn count(&self, severity: Severity) -> usize {
        let severities = self.diagnostics.iter().map(|it| it.code.severity);
        severities.filter(|found| *found == severity).count()
    }

    /// Such as `2 errors and 1 warning`.
    pub fn totals(&self) -> String {
        let totals = [Severity::Error, Severity::Warning]
            .map(|severity| (self.count(severity), word(severity)))
            .into_iter()
            .filter(|(count, _)| *count > 0);
        let totals: Vec<_> = totals.map(|(count, noun)| counted(count, noun)).collect();
        if totals.is_empty() {
            return "no problems".to_owned();
        }
        totals.join(" and ")
    }
}

pub fn word(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

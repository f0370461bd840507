//! The diagnostics of all open specs, each in the file that holds the mistake.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::workspace::{File, Place, View, Workspace};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub place: Place,
    pub code: Code,
    /// Plain text, with the label, the help and the runs of a sweep on lines of their own.
    pub message: String,
    pub related: Vec<(Place, String)>,
}

/// A problem that several specs find in one base is listed once. Files without a problem are left out.
pub fn problems(workspace: &Workspace<'_>) -> IndexMap<File, Vec<Problem>> {
    let mut merged = IndexMap::new();
    for view in workspace.views() {
        for problem in found_by(view, &view.compilation.diagnostics) {
            let identity = (problem.place.clone(), problem.code, problem.message.clone());
            if problem.place.file == *view.file || !merged.contains_key(&identity) {
                merged.insert(identity, problem);
            }
        }
    }
    let mut by_file = IndexMap::<File, Vec<Problem>>::new();
    for problem in merged.into_values() {
        by_file.entry(problem.place.file.clone()).or_default().push(problem);
    }
    by_file
}

/// One problem for each of these diagnostics, which are of the view's compilation.
pub(super) fn found_by<'a>(view: View<'_>, diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<Problem> {
    let top = Place { file: view.file.clone(), range: Default::default() };
    let mut sources = HashMap::new();
    let mut place = |span: Span| {
        let (file, lines) = sources.entry(span.source).or_insert_with(|| view.source(span.source)).as_ref()?;
        Some(Place { file: file.clone(), range: lines.points(span.range()) })
    };
    let problem = |diagnostic: &Diagnostic| {
        let labels = diagnostic.secondary.iter();
        let mut related: Vec<_> = labels.filter_map(|label| Some((place(label.span)?, label.text.clone()))).collect();
        let place = place(diagnostic.primary.span).unwrap_or_else(|| top.clone());
        if place.file != *view.file {
            related.push((top.clone(), "found in checking this spec".to_owned()));
        }
        Problem { place, code: diagnostic.code, message: message(diagnostic), related }
    };
    diagnostics.into_iter().map(problem).collect()
}

fn message(diagnostic: &Diagnostic) -> String {
    let mut message = diagnostic.message.clone();
    if !diagnostic.primary.text.is_empty() {
        message += &format!("\n{}", diagnostic.primary.text);
    }
    if let Some(help) = &diagnostic.help {
        message += &format!("\nhelp: {help}");
    }
    if let Some(runs) = &diagnostic.runs {
        message += &format!("\n{runs}");
    }
    message
}

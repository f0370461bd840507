//! Edits to offer: a diagnostic's fix, allowing a warning, and all safe fixes at once.

use std::ops::Range;

use super::position::Point;
use super::problems::{Problem, found_by};
use super::workspace::{File, View, request};
use crate::base::diagnostic::Diagnostic;
use crate::base::wording::quoted;
use crate::compile::Purpose;
use crate::document::{Node, Value};
use crate::fix::{self, Boldness, Repairs};

pub struct Action {
    pub title: String,
    /// The problem that it cures.
    pub problem: Option<Problem>,
    /// Whether the result is certain to be what the author meant.
    pub is_safe: bool,
    pub file: File,
    pub edits: Vec<Replacement>,
}

#[derive(PartialEq, Eq)]
pub struct Replacement {
    pub range: Range<Point>,
    pub text: String,
}

/// For the problems that touch these bytes of a buffer, whichever open spec found them.
pub fn quick_fixes(view: View<'_>, selection: Range<usize>) -> Vec<Action> {
    let mut actions: Vec<Action> = Vec::new();
    for finder in view.workspace.views() {
        let all = &finder.compilation.diagnostics;
        let is_selected = |diagnostic: &&Diagnostic| {
            let range = diagnostic.primary.span.range();
            range.start <= selection.end && selection.start <= range.end
        };
        let selected: Vec<_> = all.iter().filter(is_selected).collect();
        let mut repairs = Repairs::new(&finder.compilation.sources, all);
        for (diagnostic, problem) in selected.iter().zip(found_by(finder, selected.iter().copied())) {
            if problem.place.file != *view.file {
                continue;
            }
            let offered = [repair(finder, diagnostic, &mut repairs), allow(finder, diagnostic, view.file)];
            for action in offered.into_iter().flatten() {
                if !actions.iter().any(|other| other.file == action.file && other.edits == action.edits) {
                    actions.push(Action { problem: Some(problem.clone()), ..action });
                }
            }
        }
    }
    actions
}

/// What `pwc check --fix` would do to the buffer.
pub fn fix_everything(view: View<'_>) -> Option<Action> {
    let (loader, mut request) = (view.workspace.loader(), request(view.file, view.text, Purpose::Check));
    // Fixing compiles the spec at least twice, which for a large sweep is slow.
    if fix::fixable(&loader, &request, view.compilation).safe == 0 {
        return None;
    }
    let (_, fixing) = fix::fix_all(&loader, &mut request, Boldness::Safe);
    let (before, after) = (view.text, &fixing.files.first()?.after);

    // Only the lines from the first change to the last are replaced, so that the cursor and marks elsewhere stay.
    let lines = |text| str::split_inclusive(text, '\n');
    let head: usize = lines(before).zip(lines(after)).map_while(|(old, new)| (old == new).then_some(old.len())).sum();
    let from_the_end = lines(&before[head..]).rev().zip(lines(&after[head..]).rev());
    let tail: usize = from_the_end.map_while(|(old, new)| (old == new).then_some(old.len())).sum();
    let range = view.lines().points(head..before.len() - tail);
    Some(Action {
        title: "Make every safe fix in this file".to_owned(),
        problem: None,
        is_safe: true,
        file: view.file.clone(),
        edits: vec![Replacement { range, text: after[head..after.len() - tail].to_owned() }],
    })
}

fn repair(finder: View<'_>, diagnostic: &Diagnostic, repairs: &mut Repairs<'_>) -> Option<Action> {
    let repair = repairs.get(diagnostic)?;
    let (file, lines) = finder.source(repair.edits.first()?.span.source)?;
    let edits = repair.edits.into_iter();
    let edits = edits.map(|edit| Replacement { range: lines.points(edit.span.range()), text: edit.replacement });
    let mut title = repair.title;
    title.get_mut(..1)?.make_ascii_uppercase();
    Some(Action { title, problem: None, is_safe: repair.is_safe, file, edits: edits.collect() })
}

/// Adds a warning's rule to the `allow` of the spec that found it.
fn allow(finder: View<'_>, diagnostic: &Diagnostic, shown_in: &File) -> Option<Action> {
    let rule = diagnostic.code.rule?;
    let (range, text) = match finder.node(&["allow"]) {
        Some(own) if finder.holds(own.key) => extend_list(own, finder.text, rule)?,
        inherited => {
            // A list replaces the one that it inherits, so it has to repeat it.
            let inherited = inherited.cloned().map(Node::into_items).unwrap_or_default();
            let names = inherited.iter().filter_map(Node::text).chain([rule]);
            let names: Vec<_> = names.map(|name| toml_edit::Value::from(name).to_string()).collect();
            let (offset, text) = fix::add_to_top(finder.text, &format!("allow = [{}]", names.join(", ")));
            (offset..offset, text)
        }
    };
    let spec = if finder.file == shown_in { "this spec".to_owned() } else { quoted(&finder.file.name()) };
    Some(Action {
        title: format!("Allow `{rule}` in {spec}"),
        problem: None,
        is_safe: false,
        file: finder.file.clone(),
        edits: vec![Replacement { range: finder.lines().points(range), text }],
    })
}

/// `None` if the list is not written out, as when an expression gives it.
fn extend_list(list: &Node, text: &str, rule: &str) -> Option<(Range<usize>, String)> {
    let range = list.span.range();
    let written = text.get(range.clone())?;
    match &list.value {
        Value::Text(_) => Some((range, format!("[{written}, \"{rule}\"]"))),
        Value::List(items) if written.starts_with('[') => Some(match items.last() {
            Some(last) => (last.span.range().end..last.span.range().end, format!(", \"{rule}\"")),
            None => (range.start + 1..range.start + 1, format!("\"{rule}\"")),
        }),
        _ => None,
    }
}

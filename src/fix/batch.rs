//! One pass over one text: as many fixes as can be made together.

use std::collections::BTreeSet;

use super::repair::Repair;
use crate::base::diagnostic::Edit;
use crate::document::count_syntax_errors;

/// The mended text, and how many of `repairs` went into it. One that overlaps another waits for the next pass.
pub fn apply(text: &str, mut repairs: Vec<Repair<'_>>) -> (String, usize) {
    // Syntax is mended first and alone, since a file's other diagnostics may change once it parses.
    let mends_syntax = repairs.iter().any(|repair| repair.mends_syntax);
    repairs.retain(|repair| repair.mends_syntax == mends_syntax);
    repairs.sort_by_key(|repair| repair.edits.last().map(|edit| edit.span.range().start));
    let mut taken = BTreeSet::new();
    repairs.retain(|repair| {
        let ranges = || repair.edits.iter().map(|edit| (edit.span.range().start, edit.span.range().end));
        let is_free = ranges().all(|(start, end)| {
            taken.range(..(end, 0)).next_back().is_none_or(|&(_, earlier_end)| earlier_end <= start)
        });
        if is_free {
            taken.extend(ranges());
        }
        is_free
    });
    let mut accepted = Vec::new();
    if mends_syntax {
        // A line that becomes TOML may show errors that it hid, so counting them would prove nothing.
        accepted.extend(&repairs);
    } else {
        accept(text, count_syntax_errors(text), &repairs, &mut accepted);
    }
    (edited(text, &accepted), accepted.len())
}

/// Adds to `accepted` the repairs that bring no new syntax error. Two repairs can clash although each is sound, as when
/// both rename a key to the same name. Bisecting finds those in few parses.
fn accept<'a>(text: &str, errors: usize, repairs: &'a [Repair<'a>], accepted: &mut Vec<&'a Repair<'a>>) {
    let before = accepted.len();
    accepted.extend(repairs);
    if count_syntax_errors(&edited(text, accepted)) > errors {
        accepted.truncate(before);
        if repairs.len() > 1 {
            let (first, second) = repairs.split_at(repairs.len() / 2);
            accept(text, errors, first, accepted);
            accept(text, errors, second, accepted);
        }
    }
}

fn edited(text: &str, repairs: &[&Repair<'_>]) -> String {
    let mut edits: Vec<&Edit> = repairs.iter().flat_map(|repair| &repair.edits).collect();
    edits.sort_by_key(|edit| (edit.span.range().start, edit.span.range().end));
    let (mut result, mut copied) = (String::new(), 0);
    for Edit { span, replacement } in edits {
        result.extend([&text[copied..span.range().start], replacement]);
        copied = span.range().end;
    }
    result + &text[copied..]
}

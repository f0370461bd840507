//! Why the parser stopped, in words that name the cure.

use std::collections::HashSet;

use super::ReadError;
use super::guard::GAPS;

pub const NO_BREAK_SPACE: char = '\u{a0}';

pub fn explain(raw: &str, position: Option<(usize, usize)>, text: &str) -> ReadError {
    if raw.contains("repetition limit") {
        // The limit is serde_yaml's, which gives no position.
        return ReadError {
            position: position.or_else(|| first_alias(text)),
            message: "the aliases from here on expand to more than 100 times the values that are written; \
                      write the values out"
                .to_owned(),
        };
    }
    let pasted = position.and_then(|(line, _)| fence(text, line).or_else(|| pasted_character(text, line)));
    pasted.unwrap_or_else(|| ReadError { position, message: reword(raw).to_owned() })
}

/// The first `*NAME` after an `&NAME`.
fn first_alias(text: &str) -> Option<(usize, usize)> {
    let mut anchors = HashSet::new();
    for (index, line) in text.lines().enumerate() {
        let mut column = 1;
        for word in line.split(GAPS) {
            match word.split_at_checked(1) {
                Some(("#", _)) => break,
                Some(("&", name)) => {
                    anchors.insert(name);
                }
                Some(("*", name)) if anchors.contains(name) => return Some((index + 1, column)),
                _ => {}
            }
            column += word.chars().count() + 1;
        }
    }
    None
}

fn fence(text: &str, failed_line: usize) -> Option<ReadError> {
    let is_fence = text.lines().nth(failed_line.checked_sub(1)?)?.trim_start().starts_with("```");
    let message = "a Markdown fence is not YAML; delete this line".to_owned();
    is_fence.then_some(ReadError { position: Some((failed_line, 1)), message })
}

/// Web pages and word processors put look-alikes where YAML wants a space or a quote. The parser takes them for
/// text, and fails on that line or the next.
fn pasted_character(text: &str, failed_line: usize) -> Option<ReadError> {
    let mut lines = text.lines().enumerate().take(failed_line).skip(failed_line.saturating_sub(2));
    lines.find_map(|(index, line)| {
        let mut before = '\n';
        line.chars().enumerate().find_map(|(column, c)| {
            let message = match (std::mem::replace(&mut before, c), c) {
                ('\n' | ' ' | ':' | '-', NO_BREAK_SPACE) => "this is a non-breaking space; replace it with a space",
                (' ' | '[', '“' | '‘') => "this is a curly quote; replace it with a straight one",
                _ => return None,
            };
            Some(ReadError { position: Some((index + 1, column + 1)), message: message.to_owned() })
        })
    })
}

fn reword(raw: &str) -> &'static str {
    const CAUSES: &[(&str, &str)] = &[
        ("unknown anchor", "this alias has no anchor above it; quote text that starts with `*`"),
        ("tab character", "a tab indents this line; YAML takes only spaces"),
        (
            "cannot start any token",
            "a value cannot start here; indent with spaces, and quote text that starts with `@`, `%` or a backtick",
        ),
        ("control characters", "it holds a control character, so it may not be text"),
        (
            "mapping values are not allowed",
            "a `:` is out of place; check the indentation, and quote text that holds `: `",
        ),
        ("sequence entries are not allowed", "a `-` is out of place; start each list item on its own line"),
        ("escape", "this `\\` escape does not exist; use single quotes or `\\\\`"),
        ("quoted scalar", "a quote above is never closed"),
        ("expected ':'", "a line above has no `:` after its key; check the indentation"),
        ("expected ',' or ']'", "a `[` list lacks a comma or its `]`"),
        ("expected ',' or '}'", "a `{` mapping lacks a comma or its `}`"),
        ("expected key", "this does not line up with the keys above it; check indentation and quotes"),
        ("expected '-'", "this does not line up with the list above it"),
        ("expected node content", "a value is missing here"),
    ];
    let cause = CAUSES.iter().find(|(sign, _)| raw.contains(sign));
    cause.map_or("this is not valid YAML", |(_, cause)| cause)
}

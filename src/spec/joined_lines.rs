//! Lines of a script that TOML joins, with a result that their author cannot see.
//!
//! In `"""` text, a backslash at the end of a line removes the line break. Only the source shows where that happened.

use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::base::source::SourceMap;
use crate::document::Node;
use crate::shell;

pub fn warn_of_swallowed_lines(document: &Node, sources: &SourceMap, sink: &mut Sink) {
    document.visit(&mut |path, node| {
        if !matches!(path.last(), Some(&("command" | "args" | "exec"))) {
            return;
        }
        let Some(text) = node.text() else { return };
        let Some(written) = sources.text(node.span).filter(|written| written.starts_with("\"\"\"")) else { return };
        let span_of = |line| {
            let range = sources.get(node.span.source).and_then(|source| source.find(line, node.span.range()));
            range.map_or(node.span, |range| node.span.part(range))
        };
        if let Some(line) = swallowing_line(text, written) {
            let message = "TOML joins the next line to this comment, so the shell never runs it";
            sink.report(codes::SCRIPT_COMMENT, span_of(line), message)
                .help("move the comment above the command, and end it without a backslash");
        } else if let Some((line, _)) = joins(written).find(|(line, next)| glues_flag(line, next)) {
            sink.report(
                codes::JOINED_LINES,
                span_of(line),
                "TOML joins the next line's flag to this word, with no space",
            )
            .help("put a space before the backslash");
        }
    });
}

/// Each line of the source that ends in a backslash, with the next one, if that holds code. Both are trimmed.
fn joins(written: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = written.lines().zip(written.lines().skip(1)).map(|(line, next)| (line.trim(), next.trim_start()));
    pairs.filter(|(line, next)| {
        let backslashes = line.len() - line.trim_end_matches('\\').len();
        backslashes % 2 == 1 && !next.is_empty() && !next.starts_with('#') && !next.starts_with("\"\"\"")
    })
}

/// Whether the join runs a flag into the word before it. After a `,`, a `=`, a quote or an escaped space it is meant.
fn glues_flag(line: &str, next: &str) -> bool {
    let before = &line[..line.len() - 1];
    let is_apart = before.is_empty()
        || before.ends_with([' ', '\t', ',', '=', '"', '\''])
        || ["\\n", "\\t"].iter().any(|escape| before.ends_with(escape));
    next.starts_with("--") && !is_apart
}

/// The first line of the source that ends in a comment and a backslash, with code on the next.
fn swallowing_line<'a>(text: &str, written: &'a str) -> Option<&'a str> {
    let comments = shell::parse(text).ok()?.comments;
    let is_swallowed = |(line, next): &(&str, &str)| {
        // The text on both sides of the join, as far as no escape or expression can have changed it.
        let before = line[..line.len() - 1].rsplit(['\\', '"', '}', '#']).next().unwrap_or_default();
        let joined = format!("{before}{}", next.split(['\\', '"', '$']).next().unwrap_or_default());
        comments.iter().any(|comment| text[comment.range.clone()].contains(joined.trim()))
    };
    joins(written)
        .filter(|(line, _)| line.contains('#'))
        .take(limits::MISTAKES)
        .find(is_swallowed)
        .map(|(line, _)| line)
}

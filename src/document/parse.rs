//! TOML text to a spanned tree. The only home of the TOML parser.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Level, Node, Table, Value};
use crate::diagnostic::{Sink, codes};
use crate::limits;
use crate::source::{SourceId, Span};
use crate::units::quoted;

/// Recovery after one mistake often trips over the next lines, so only the first few errors are worth reading.
const SYNTAX_ERRORS: usize = 5;

/// Parses a file, folding the hyphens in pwc's own keys.
pub fn file(text: &str, source: SourceId, sink: &mut Sink) -> Option<Node> {
    if let Some(line) = lines(text).find(|line| line.len() > limits::LINE_BYTES) {
        let message = format!("this line is longer than {} KiB", limits::LINE_BYTES >> 10);
        sink.report(
            codes::LIMIT_EXCEEDED,
            Span::new(source, line.start..line.start),
            message,
        )
        .help("break it up, or move the data into the image or a ConfigMap");
        return None;
    }
    let (root, errors) = DeTable::parse_recoverable(text);
    let mut builder = Builder::new(source, 0, sink);
    if errors.is_empty() {
        let table = builder.table(root.into_inner(), Level::Keys, 0);
        return builder.finish(Node::new(Value::Table(table), Span::new(source, 0..0)));
    }
    dismantle(DeValue::Table(root.into_inner()));
    report_syntax(text, source, &errors, sink);
    None
}

/// Parses one value that starts at `offset` in its source. `None` if the text is not TOML.
pub fn value(
    text: &str,
    source: SourceId,
    offset: usize,
    level: Level,
    sink: &mut Sink,
) -> Option<Node> {
    let parsed = DeValue::parse(text).ok()?;
    let mut builder = Builder::new(source, offset, sink);
    let node = builder.node(parsed, level, 0);
    builder.finish(node)
}

/// Splits a dotted TOML key into its parts, each with its range in `text`.
pub fn dotted_key(text: &str) -> Option<Vec<(String, Range<usize>)>> {
    if text.contains(['\n', '\r']) {
        return None;
    }
    let assignment = format!("{text}=0");
    let mut table = DeTable::parse(&assignment).ok()?.into_inner();
    let mut parts = Vec::new();
    while let Some((key, value)) = table.into_iter().next() {
        parts.push((key.get_ref().to_string(), key.span()));
        let is_ours = value.span().start > text.len();
        match value.into_inner() {
            DeValue::Table(inner) if parts.len() < limits::NESTING => table = inner,
            DeValue::Integer(_) if is_ours => return Some(parts),
            other => {
                dismantle(other);
                return None;
            }
        }
    }
    None
}

struct Builder<'a> {
    source: SourceId,
    offset: usize,
    values: usize,
    failed: bool,
    sink: &'a mut Sink,
}

impl<'a> Builder<'a> {
    fn new(source: SourceId, offset: usize, sink: &'a mut Sink) -> Self {
        Self {
            source,
            offset,
            values: 0,
            failed: false,
            sink,
        }
    }

    fn finish(self, node: Node) -> Option<Node> {
        (!self.failed).then_some(node)
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(
            self.source,
            range.start + self.offset..range.end + self.offset,
        )
    }

    fn table(&mut self, entries: DeTable<'_>, level: Level, depth: usize) -> Table {
        let mut table = Table::with_capacity(entries.len());
        for (key, value) in entries {
            let name = level.fold(key.get_ref());
            let mut node = self.node(value, level.below(&name), depth + 1);
            node.key = self.span(key.span());
            if let Some(first) = table.get(&name) {
                self.sink
                    .report(
                        codes::DUPLICATE_KEY,
                        node.key,
                        format!("{} is set twice", quoted(&name)),
                    )
                    .label("set again here")
                    .also(first.key, "first set here")
                    .help("`-` and `_` spell the same key; keep one of the two");
            }
            table.insert(name, node);
        }
        table
    }

    fn node(&mut self, value: Spanned<DeValue<'_>>, level: Level, depth: usize) -> Node {
        let span = self.span(value.span());
        self.values += 1;
        if self.failed || depth > limits::NESTING || self.values > limits::VALUES {
            self.past_limit(span, depth);
            dismantle(value.into_inner());
            return Node::new(Value::Broken, span);
        }
        let value = match value.into_inner() {
            DeValue::String(text) => Value::Text(text.into_owned()),
            DeValue::Boolean(truth) => Value::Boolean(truth),
            DeValue::Float(number) => Value::Float(number.as_str().to_owned()),
            // No key takes a date, and `tag = 2026-12-01` can only mean the text.
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Integer(number) => {
                match i64::from_str_radix(number.as_str(), number.radix()) {
                    Ok(number) => Value::Integer(number),
                    Err(_) => {
                        self.sink
                            .report(
                                codes::INVALID_VALUE,
                                span,
                                "this number does not fit in 64 bits",
                            )
                            .help("put it in quotes if it is text");
                        Value::Broken
                    }
                }
            }
            DeValue::Array(items) => {
                let items = items
                    .into_iter()
                    .map(|item| self.node(item, level, depth + 1));
                Value::List(items.collect())
            }
            DeValue::Table(entries) => Value::Table(self.table(entries, level, depth)),
        };
        Node::new(value, span)
    }

    fn past_limit(&mut self, span: Span, depth: usize) {
        if std::mem::replace(&mut self.failed, true) {
            return;
        }
        let message = if depth > limits::NESTING {
            format!(
                "tables and lists are nested more than {} deep",
                limits::NESTING
            )
        } else {
            format!("this file holds more than {} values", limits::VALUES)
        };
        self.sink
            .report(codes::LIMIT_EXCEEDED, span, message)
            .help("move the data into the image or a ConfigMap");
    }
}

/// Drops a parsed value without recursion: the parser allows nesting deep enough to overflow the stack.
fn dismantle(value: DeValue<'_>) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            DeValue::Array(items) => pending.extend(items.into_iter().map(Spanned::into_inner)),
            DeValue::Table(table) => {
                pending.extend(table.into_iter().map(|(_, value)| value.into_inner()))
            }
            _ => {}
        }
    }
}

fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split('\n').scan(0, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end + 1;
        Some(range)
    })
}

fn report_syntax(text: &str, source: SourceId, errors: &[toml::de::Error], sink: &mut Sink) {
    if let Some(line) = yaml_line(text) {
        sink.report(codes::SYNTAX, Span::new(source, line), "this looks like YAML or JSON, and a spec is TOML")
            .help("write `key = \"value\"`; `pwc import FILE` turns a JobSet or LeaderWorkerSet manifest into a spec");
        return;
    }
    let mut errors: Vec<_> = errors
        .iter()
        .map(|error| (error.span().unwrap_or_default(), error.message()))
        .collect();
    errors.sort_by_key(|(range, _)| range.start);
    let mut unreported = 0;
    let mut reported = 0;
    for (range, message) in errors {
        if range.start < unreported {
            continue;
        }
        let line = lines(text)
            .find(|line| range.start <= line.end)
            .unwrap_or(0..0);
        unreported = line.end + 1;
        let mistake = SyntaxMistake::new(text, line, range, message);
        let diagnostic = sink.report(
            mistake.code,
            Span::new(source, mistake.range),
            mistake.message,
        );
        diagnostic.help(mistake.help);
        if let Some(first) = mistake.first {
            diagnostic.also(Span::new(source, first), "first set here");
        }
        reported += 1;
        if mistake.derails || reported == SYNTAX_ERRORS {
            break;
        }
    }
}

/// The first line that says anything, if it says it as YAML or JSON would.
fn yaml_line(text: &str) -> Option<Range<usize>> {
    let content = |line: &Range<usize>| text.get(line.clone()).unwrap_or_default().trim();
    let first =
        lines(text).find(|line| !content(line).is_empty() && !content(line).starts_with('#'))?;
    let line = content(&first);
    let key = line.split_once(':').map(|(key, _)| key);
    let is_pair = key.is_some_and(|key| {
        key.chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    });
    (is_pair || line.starts_with("---") || line.starts_with('{')).then_some(first)
}

/// A parser error, in words that name the cause.
struct SyntaxMistake {
    code: codes::Code,
    range: Range<usize>,
    first: Option<Range<usize>>,
    message: String,
    help: String,
    /// Whether the errors that follow are only echoes of this one.
    derails: bool,
}

impl SyntaxMistake {
    fn new(text: &str, line: Range<usize>, range: Range<usize>, reason: &str) -> Self {
        let written = text.get(line.clone()).unwrap_or_default();
        let found = text.get(range.clone()).unwrap_or_default();
        let mistake = |range: &Range<usize>, message: &str, help: &str| Self {
            code: codes::SYNTAX,
            range: range.clone(),
            first: None,
            message: message.to_owned(),
            help: help.to_owned(),
            derails: false,
        };
        if let Some((at, character, name, cure)) = lookalike(written) {
            let start = line.start + at;
            let message = format!("{name} (U+{:04X}) is not TOML", u32::from(character));
            return mistake(&(start..start + character.len_utf8()), &message, cure);
        }
        let says = |words: &str| reason.contains(words);
        let assigned = written
            .split_once('=')
            .map(|(_, value)| value.trim())
            .unwrap_or_default();
        if says("duplicate key") || says("cannot extend") {
            let starts_with_key = |other: &Range<usize>| {
                let other = text.get(other.clone()).unwrap_or_default();
                let same_key = other
                    .strip_prefix(found)
                    .is_some_and(|rest| rest.trim_start().starts_with('='));
                same_key || other == written
            };
            let earlier = lines(text)
                .take_while(|other| other.end < line.start)
                .filter(starts_with_key);
            let message = format!("{} is set twice", quoted(found));
            let help = "a file sets each key, and opens each table, once; merge the two";
            Self {
                code: codes::DUPLICATE_KEY,
                first: earlier.last(),
                ..mistake(&range, &message, help)
            }
        } else if says("recurs") {
            let message = format!(
                "tables and lists are nested more than {} deep",
                limits::NESTING
            );
            Self {
                code: codes::LIMIT_EXCEEDED,
                derails: true,
                ..mistake(&range, &message, "flatten the value")
            }
        } else if says("escape") {
            let help =
                "write `\\\\` for a backslash, or use 'single quotes', which take text as it is";
            mistake(
                &range,
                "this backslash does not start an escape that TOML knows",
                help,
            )
        } else if says("unclosed") {
            let help = "add the closing bracket, or the comma that is missing before this point";
            Self {
                derails: true,
                ..mistake(&range, "a bracket is not closed", help)
            }
        } else if says("basic string") || says("literal string") {
            let help = "end it with the quote that opened it; text of several lines goes between `'''` and `'''`";
            Self {
                derails: true,
                ..mistake(
                    &range,
                    "this text is not closed, or holds a control character",
                    help,
                )
            }
        } else if !written.contains('=') && !written.trim_start().starts_with('[') && says("`=`") {
            mistake(
                &range,
                "expected `=` after the key",
                "write `key = value`, one to a line",
            )
        } else if assigned.is_empty() && written.contains('=') {
            mistake(
                &range,
                "this key has no value",
                "put the value on the same line; empty text is `\"\"`",
            )
        } else if !assigned.is_empty()
            && !assigned.starts_with(['"', '\'', '[', '{'])
            && !says("key")
        {
            let value = assigned.split(" #").next().unwrap_or_default().trim_end();
            let help = match value.to_lowercase().as_str() {
                truth @ ("true" | "false") => format!("booleans are lower case: `{truth}`"),
                _ => format!("text needs quotes: {}", quoted(&format!("\"{value}\""))),
            };
            let start = line.start + written.rfind(assigned).unwrap_or_default();
            mistake(
                &(start..start + value.len()),
                &format!("{} is not a TOML value", quoted(value)),
                &help,
            )
        } else if says("key") {
            let help = "a key with characters other than letters, digits, `-` and `_` needs quotes: `\"nvidia.com/gpu\" = 1`";
            mistake(&range, "this is not a valid key", help)
        } else {
            let help = "put one `key = value` on each line, commas between list items, and `\\\"` for a quote inside text";
            Self {
                derails: true,
                ..mistake(&range, "this is not valid TOML", help)
            }
        }
    }
}

/// The first character outside quotes that a word processor or a web page put in place of TOML's own.
fn lookalike(line: &str) -> Option<(usize, char, &'static str, &'static str)> {
    let mut quote = None;
    let mut closing = None;
    for (at, character) in line.char_indices() {
        let (name, cure) = match character {
            '\u{2018}' | '\u{2019}' | '\u{201c}' | '\u{201d}' | '\u{201e}' => {
                ("a curly quote", "retype it as a straight quote, `\"`")
            }
            '\u{a0}' | '\u{2007}' | '\u{202f}' => {
                ("a non-breaking space", "retype it as an ordinary space")
            }
            '\u{200b}' | '\u{feff}' => ("an invisible character", "delete it"),
            '\r' => (
                "a lone carriage return",
                "save the file with LF or CRLF line endings",
            ),
            '\0' => return Some((at, character, "a NUL byte", "save the file as UTF-8")),
            '#' if quote.is_none() => break,
            '"' | '\'' if quote.is_none_or(|open| open == character) => {
                quote = quote.xor(Some(character));
                continue;
            }
            _ => continue,
        };
        if quote.is_none() {
            return Some((at, character, name, cure));
        }
        if name == "a curly quote" {
            closing = Some((at, character, name, cure));
        }
    }
    closing.filter(|_| quote.is_some())
}

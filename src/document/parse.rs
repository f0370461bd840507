//! TOML text to a spanned tree. The only home of the TOML parser.

mod recover;
mod statements;

use std::borrow::Cow;
use std::ops::Range;

use compact_str::CompactString;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Level, Node, Table, Value};
use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::base::source::{SourceId, Span, lines};
use crate::base::wording::quoted;

/// Parses a file, folding the hyphens in pwc's own keys. A key whose line is not TOML gets a broken value.
pub fn file(text: &str, source: SourceId, sink: &mut Sink) -> Option<Node> {
    if text.len() > limits::LINE_BYTES
        && let Some(line) = lines(text).find(|line| line.len() > limits::LINE_BYTES)
    {
        let message = format!("this line is longer than {} KiB", limits::LINE_BYTES >> 10);
        sink.report(codes::LIMIT_EXCEEDED, Span::new(source, line.start..line.start), message)
            .help("break it up, or move the data into the image or a ConfigMap");
        return None;
    }
    let blanked = blank_doubled_marks(text);
    let (root, errors) = DeTable::parse_recoverable(&blanked);
    if errors.is_empty() {
        return tree(root.into_inner(), text, source, sink);
    }
    dismantle(DeValue::Table(root.into_inner()));
    let recovered = recover::recover(&blanked, source, sink)?;
    let mut root = tree(DeTable::parse(&recovered.text).ok()?.into_inner(), text, source, sink)?;
    recovered.mark_malformed(&mut root);
    Some(root)
}

fn tree(root: DeTable<'_>, file: &str, source: SourceId, sink: &mut Sink) -> Option<Node> {
    let mut builder = Builder { file, ..Builder::new(source, 0, sink) };
    let table = builder.table(root, Level::Keys, 0);
    builder.finish(Node::new(Value::from(table), Span::new(source, 0..0)))
}

/// A file that was converted twice has two byte order marks, or two carriage returns to a line.
/// The extra ones become spaces, so that offsets stay as they are.
fn blank_doubled_marks(text: &str) -> Cow<'_, str> {
    let text = if text.contains('\r') { text.replace("\r\r\n", " \r\n").into() } else { Cow::from(text) };
    match text.strip_prefix("\u{feff}\u{feff}") {
        Some(rest) => format!("\u{feff}   {rest}").into(),
        None => text,
    }
}

/// The value of a string of several lines that was saved with CRLF, as if it had been saved with LF.
/// It is parsed again, because a `\r` that the user typed as an escape has to stay.
fn with_plain_newlines(literal: &str) -> Option<String> {
    if !literal.contains('\r') {
        return None;
    }
    Some(DeValue::parse(&literal.replace("\r\n", "\n")).ok()?.get_ref().as_str()?.to_owned())
}

pub fn count_syntax_errors(text: &str) -> usize {
    let (root, errors) = DeTable::parse_recoverable(text);
    dismantle(DeValue::Table(root.into_inner()));
    errors.len()
}

fn is_toml(text: &str) -> bool {
    DeTable::parse(text).map(|table| dismantle(DeValue::Table(table.into_inner()))).is_ok()
}

/// Parses one value that starts at `offset` in its source. `None` if the text is not TOML.
pub fn value(text: &str, source: SourceId, offset: usize, level: Level, sink: &mut Sink) -> Option<Node> {
    let parsed = DeValue::parse(text).ok()?;
    let mut builder = Builder::new(source, offset, sink);
    let node = builder.node(parsed, level, 0);
    builder.finish(node)
}

/// Splits a dotted TOML key into its parts, each with its range in `text`.
pub fn dotted_key(text: &str) -> Option<Vec<(CompactString, Range<usize>)>> {
    if let Some(parts) = bare_dotted_key(text) {
        return Some(parts);
    }
    if text.contains(['\n', '\r']) {
        return None;
    }
    let assignment = format!("{text}=0");
    let mut table = DeTable::parse(&assignment).ok()?.into_inner();
    let mut parts = Vec::new();
    while let Some((key, value)) = table.into_iter().next() {
        parts.push((key.get_ref().as_ref().into(), key.span()));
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

/// Nearly every key is bare words between dots, which needs no parser. `None` for any other.
fn bare_dotted_key(text: &str) -> Option<Vec<(CompactString, Range<usize>)>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for word in text.split('.') {
        let is_bare = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        if word.is_empty() || !is_bare || parts.len() == limits::NESTING {
            return None;
        }
        parts.push((word.into(), start..start + word.len()));
        start += word.len() + 1;
    }
    Some(parts)
}

struct Builder<'a> {
    /// The text of the file. Empty for a flag, whose line endings are its own.
    file: &'a str,
    source: SourceId,
    offset: usize,
    values: usize,
    /// How many there may be of `values`, which `[cluster]` counts apart.
    most_values: usize,
    failed: bool,
    sink: &'a mut Sink,
}

impl<'a> Builder<'a> {
    fn new(source: SourceId, offset: usize, sink: &'a mut Sink) -> Self {
        Self { file: "", source, offset, values: 0, most_values: limits::VALUES, failed: false, sink }
    }

    fn finish(self, node: Node) -> Option<Node> {
        (!self.failed).then_some(node)
    }

    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.source, range.start + self.offset..range.end + self.offset)
    }

    fn table(&mut self, entries: DeTable<'_>, level: Level, depth: usize) -> Table {
        let mut table = Table::with_capacity(entries.len());
        for (key, value) in entries {
            let name = level.fold(key.get_ref());
            let mut node = if depth == 0 && name == "cluster" {
                self.cluster(value, level.below(&name))
            } else {
                self.node(value, level.below(&name), depth + 1)
            };
            node.key = self.span(key.span());
            if let Some(first) = table.get(&name) {
                self.sink
                    .report(codes::DUPLICATE_KEY, node.key, format!("{} is set twice", quoted(&name)))
                    .label("set again here")
                    .also(first.key, "first set here")
                    .help("`-` and `_` spell the same key; keep one of the two");
            }
            table.insert(name, node);
        }
        table
    }

    fn cluster(&mut self, value: Spanned<DeValue<'_>>, level: Level) -> Node {
        let outside = (self.values, self.most_values);
        (self.values, self.most_values) = (0, limits::CLUSTER_VALUES);
        let node = self.node(value, level, 1);
        (self.values, self.most_values) = outside;
        node
    }

    fn node(&mut self, value: Spanned<DeValue<'_>>, level: Level, depth: usize) -> Node {
        let span = self.span(value.span());
        self.values += 1;
        if self.failed || depth > limits::NESTING || self.values > self.most_values {
            self.past_limit(span, depth);
            dismantle(value.into_inner());
            return Node::new(Value::Broken, span);
        }
        let value = match value.into_inner() {
            DeValue::String(text) => {
                let plain = self.file.get(span.range()).and_then(with_plain_newlines);
                Value::Text(plain.map_or(text, Cow::Owned).into())
            }
            DeValue::Boolean(truth) => Value::Boolean(truth),
            DeValue::Float(number) => Value::Float(number.as_str().to_owned()),
            // No key takes a date, and `tag = 2026-12-01` can only mean the text.
            DeValue::Datetime(date) => Value::Text(date.to_string().into()),
            DeValue::Integer(number) => match i64::from_str_radix(number.as_str(), number.radix()) {
                Ok(number) => Value::Integer(number),
                Err(_) => {
                    self.sink
                        .report(codes::INVALID_VALUE, span, "this number does not fit in 64 bits")
                        .help("put it in quotes if it is text");
                    Value::Broken
                }
            },
            DeValue::Array(items) => {
                let items = items.into_iter().map(|item| self.node(item, level, depth + 1));
                Value::List(items.collect())
            }
            DeValue::Table(entries) => Value::from(self.table(entries, level, depth)),
        };
        Node::new(value, span)
    }

    fn past_limit(&mut self, span: Span, depth: usize) {
        if std::mem::replace(&mut self.failed, true) {
            return;
        }
        let message = if depth > limits::NESTING {
            format!("tables and lists are nested more than {} deep", limits::NESTING)
        } else {
            format!("this file holds more than {} values", self.most_values)
        };
        self.sink
            .report(codes::LIMIT_EXCEEDED, span, message)
            .help("flatten the data, or move it into the image or a ConfigMap");
    }
}

/// Drops a parsed value without recursion: the parser allows nesting deep enough to overflow the stack.
fn dismantle(value: DeValue<'_>) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            DeValue::Array(items) => pending.extend(items.into_iter().map(Spanned::into_inner)),
            DeValue::Table(table) => pending.extend(table.into_iter().map(|(_, value)| value.into_inner())),
            _ => {}
        }
    }
}

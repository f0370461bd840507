//! Makes TOML of a file with syntax errors, by blanking out the statements that hold them.
//!
//! The parser's own recovery guesses at values and can lose all that follows a mistake. Here every statement either
//! is read as it was written or is known to be missing.

use std::ops::Range;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use super::{dismantle, dotted_key, is_toml, statements};
use crate::base::diagnostic::Sink;
use crate::base::limits;
use crate::base::source::{PlainNewlines, SourceId, Span};
use crate::document::{Level, Node, Table, Value, syntax};

pub struct Recovered {
    /// Valid TOML, in which everything stands at its offset in the file.
    pub text: String,
    source: SourceId,
    malformed: Vec<Malformed>,
}

/// A `key = value` statement that was blanked out.
struct Malformed {
    /// From the top of the file, each step with its range.
    path: Vec<(String, Range<usize>)>,
    range: Range<usize>,
}

/// Reports the syntax errors. `None` if the file is too far from TOML for the rest of it to be trusted.
pub fn recover(text: &str, source: SourceId, sink: &mut Sink) -> Option<Recovered> {
    if syntax::report_other_format(text, source, sink) {
        return None;
    }
    let statements = statements::split(text);
    let mut recovered = Recovered { text: text.to_owned(), source, malformed: Vec::new() };
    let mut faulty = Vec::new();
    for (index, range) in statements.iter().enumerate() {
        if recovered.report_errors(range.clone(), sink).is_empty() {
            continue;
        }
        faulty.push(index);
        // Quotes that pair up wrongly turn all the text after them inside out.
        let is_unpaired = |quotes| text[range.clone()].contains(quotes) && text.matches(quotes).count() % 2 == 1;
        if is_unpaired("\"\"\"") || is_unpaired("'''") {
            recovered.blank(range.start..text.len());
            break;
        }
        if faulty.len() == limits::SYNTAX_ERRORS {
            return None;
        }
        let end = end_of_runaway_text(text, &statements[index..]).unwrap_or(range.end);
        recovered.blank(range.start..end);
        recovered.note(text, &statements, index);
    }
    for index in faulty {
        recovered.blank_section(text, &statements, index);
    }

    // What is left lies between statements, such as a key that is set twice.
    for offset in recovered.report_errors(0..text.len(), sink).into_iter().take(limits::SYNTAX_ERRORS) {
        let index = statements.iter().position(|range| range.contains(&offset))?;
        recovered.blank(statements[index].clone());
        recovered.blank_section(text, &statements, index);
        recovered.note(text, &statements, index);
    }
    is_toml(&recovered.text).then_some(recovered)
}

/// Where the first statement ends if it is a text of several lines between the wrong quotes: three curly ones, or a
/// single one that it leaves open and that a later statement ends in.
fn end_of_runaway_text(file: &str, statements: &[Range<usize>]) -> Option<usize> {
    let (first, rest) = statements.split_first()?;
    let (_, value) = file[first.clone()].split_once('=')?;
    let curly_quotes = |text: &str| text.matches(['“', '”', '‘', '’']).count();
    if curly_quotes(value) == 3 {
        return Some(rest.iter().find(|range| curly_quotes(&file[(*range).clone()]) >= 3)?.end);
    }
    let quote = value.trim_start().chars().next().filter(|c| matches!(c, '"' | '\''))?;
    if value.matches(quote).count() > 1 {
        return None;
    }
    let is_unpaired = |range: &&Range<usize>| file[(*range).clone()].matches(quote).count() % 2 == 1;
    let last = rest.iter().find(is_unpaired)?;
    let written = &file[last.clone()];
    // With spaces around its `=`, it is more likely a second half-typed key than a line of a script.
    (written.ends_with(quote) && !written.contains(" = ") && !is_toml(written)).then_some(last.end)
}

/// Either bracket may be missing.
fn is_header(statement: &str) -> bool {
    statement.starts_with('[') || (statement.ends_with(']') && !statement.contains(['=', '[']))
}

impl Recovered {
    /// Parses one part of the text by itself, and returns the offsets of its errors.
    fn report_errors(&self, part: Range<usize>, sink: &mut Sink) -> Vec<usize> {
        // Given CRLF, the parser names other causes for a string that is not closed.
        let plain = PlainNewlines::new(&self.text[part.clone()]);
        let (root, errors) = DeTable::parse_recoverable(&plain.text);
        dismantle(DeValue::Table(root.into_inner()));
        let in_file = |range| {
            let range = plain.as_saved(range);
            part.start + range.start..part.start + range.end
        };
        let errors: Vec<_> =
            errors.iter().map(|error| (in_file(error.span().unwrap_or_default()), error.message())).collect();
        let offsets = errors.iter().map(|(range, _)| range.start).collect();
        if !errors.is_empty() {
            syntax::report(&self.text, self.source, errors, &is_toml, sink);
        }
        offsets
    }

    fn blank(&mut self, range: Range<usize>) {
        let blanks: String =
            self.text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        self.text.replace_range(range, &blanks);
    }

    /// Without their header, the keys below it would join the table before.
    fn blank_section(&mut self, file: &str, statements: &[Range<usize>], index: usize) {
        if is_header(&file[statements[index].clone()]) {
            let next = statements[index + 1..].iter().find(|range| is_header(&file[(*range).clone()]));
            self.blank(statements[index].start..next.map_or(file.len(), |next| next.start));
        }
    }

    /// Remembers which key a statement was to set, if that much of it can be read.
    fn note(&mut self, file: &str, statements: &[Range<usize>], index: usize) {
        let range = statements[index].clone();
        let header = statements[..index].iter().rfind(|range| is_header(&file[(*range).clone()]));
        let table = header.map_or(Some(Vec::new()), |header| {
            let name = file[header.clone()].trim_start_matches('[');
            key_at(name.strip_suffix(']')?.trim_end_matches(']'), header.end - name.len())
        });
        let written = file[range.clone()].split(['=', ':', '\n']).next().unwrap_or_default();
        let bare_part = written.split([' ', '\t', '"', '\'']).next().unwrap_or_default().trim_end_matches('.');
        // The parser finds a missing value at the end of the line, and that is where the cursor is.
        let line_end = file[range.end..].find(['\r', '\n']).map_or(file.len(), |length| range.end + length);
        if let (Some(table), Some(key)) = (table, key_at(written, range.start).or(key_at(bare_part, range.start))) {
            self.malformed.push(Malformed { path: [table, key].concat(), range: range.start..line_end });
        }
    }

    /// Puts a broken value in the tree for each key whose statement was blanked out.
    pub fn mark_malformed(&self, root: &mut Node) {
        for malformed in &self.malformed {
            self.mark(root, malformed);
        }
    }

    fn mark(&self, mut node: &mut Node, Malformed { path, range }: &Malformed) -> Option<()> {
        let mut level = Level::Keys;
        let mut key = Span::default();
        for (step, step_range) in path {
            let name = level.fold(step);
            level = level.below(&name);
            key = Span::new(self.source, step_range.clone());
            let table = match &mut node.value {
                Value::Table(table) => Arc::make_mut(table),
                // Under a `[[header]]`, the statement belongs to the latest item.
                Value::List(items) => {
                    items.iter_mut().rfind(|item| item.span.range().start < range.start)?.table_mut()?
                }
                _ => return None,
            };
            node = table.entry(name).or_insert_with(|| Node::new(Value::from(Table::default()), key));
        }
        let broken =
            Node { key, is_malformed: true, ..Node::new(Value::Broken, Span::new(self.source, range.clone())) };
        match node.table_mut() {
            // The line was to add to a table that other lines fill, under a key that is not typed yet.
            Some(table) if !table.is_empty() => {
                table.insert("".into(), broken);
            }
            _ => *node = broken,
        }
        Some(())
    }
}

/// The steps of a dotted key that starts at `offset` in its file.
fn key_at(key: &str, offset: usize) -> Option<Vec<(String, Range<usize>)>> {
    let steps = dotted_key(key)?.into_iter();
    Some(steps.map(|(step, range)| (step.into(), offset + range.start..offset + range.end)).collect())
}

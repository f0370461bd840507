//! Puts the TOML parser's errors into words that name the cause.

use std::ops::Range;

use super::straighten::straighten;
use crate::base::diagnostic::{Change, Code, Edit, Fix, Sink, codes};
use crate::base::limits;
use crate::base::source::{SourceId, Span, lines};
use crate::base::wording::quoted;

/// Recovery after one mistake often trips over the next lines, so only the first few errors are worth reading.
const MOST: usize = 5;

/// Says whether a piece of text is valid TOML by itself.
type Judge<'a> = &'a dyn Fn(&str) -> bool;

/// Reports a file that is not TOML as a whole, and returns whether it is one.
pub fn report_other_format(text: &str, source: SourceId, sink: &mut Sink) -> bool {
    if let Some(line) = yaml_line(text) {
        sink.report(codes::SYNTAX, Span::new(source, line), "this looks like YAML or JSON, and a spec is TOML")
            .help("write `key = \"value\"`; `pwc import FILE` turns a JobSet or LeaderWorkerSet manifest into a spec");
        return true;
    }
    // The parser takes such a file for one line, and a leading comment for all of it.
    if let Some(at) = lines(text).find_map(|line| Some(line.start + text.get(line)?.find('\r')?)) {
        sink.report(codes::SYNTAX, Span::new(source, at..at + 1), "a lone carriage return is not TOML")
            .help("save the file with LF or CRLF line endings");
        return true;
    }
    false
}

/// `errors` are the parser's, each with its range and its reason.
pub fn report(
    text: &str,
    source: SourceId,
    mut errors: Vec<(Range<usize>, &str)>,
    is_toml: Judge<'_>,
    sink: &mut Sink,
) {
    errors.sort_by_key(|(range, _)| range.start);
    let mut unreported = 0;
    for _ in 0..MOST {
        let Some((range, reason)) = errors.iter().find(|(range, _)| range.start >= unreported) else {
            break;
        };
        let line = lines(text).take_while(|line| line.start <= range.start).last().unwrap_or(0..0);
        unreported = lines(text).find(|next| next.start > line.start).map_or(usize::MAX, |next| next.start);
        let mistake = ErrorSite { text, line, range: range.clone() }.explain(reason, is_toml);
        let diagnostic =
            sink.report(mistake.code, Span::new(source, mistake.range), mistake.message).help(mistake.help);
        if let Some(first) = mistake.first {
            diagnostic.also(Span::new(source, first), "first set here");
        }
        if let Some(Repair { title, is_safe, edits }) = mistake.repair {
            let edits =
                edits.into_iter().map(|(range, replacement)| Edit { span: Span::new(source, range), replacement });
            diagnostic.fix(Fix::guess(title, Change::Edits(edits.collect())).safe_if(is_safe));
        }
        if mistake.derails {
            break;
        }
    }
}

/// The first line that says anything, if it says it as YAML or JSON would.
fn yaml_line(text: &str) -> Option<Range<usize>> {
    let content = |line: &Range<usize>| text.get(line.clone()).unwrap_or_default().trim();
    let first = lines(text).find(|line| !content(line).is_empty() && !content(line).starts_with('#'))?;
    let line = content(&first);
    let key = line.split_once(':').map(|(key, _)| key);
    let is_pair = key.is_some_and(|key| key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)));
    (is_pair || line.starts_with("---") || line.starts_with('{')).then_some(first)
}

struct SyntaxError {
    code: Code,
    range: Range<usize>,
    first: Option<Range<usize>>,
    message: String,
    help: String,
    /// Whether the errors that follow are only echoes of this one.
    derails: bool,
    repair: Option<Repair>,
}

/// A fix, before its ranges have a source.
struct Repair {
    title: &'static str,
    is_safe: bool,
    edits: Vec<(Range<usize>, String)>,
}

impl SyntaxError {
    fn new(range: Range<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            code: codes::SYNTAX,
            range,
            first: None,
            message: message.into(),
            help: help.into(),
            derails: false,
            repair: None,
        }
    }

    fn derailing(self) -> Self {
        Self { derails: true, ..self }
    }
}

/// Where the parser stumbled.
struct ErrorSite<'a> {
    text: &'a str,
    line: Range<usize>,
    range: Range<usize>,
}

impl ErrorSite<'_> {
    fn slice(&self, range: &Range<usize>) -> &str {
        self.text.get(range.clone()).unwrap_or_default()
    }

    fn explain(&self, reason: &str, is_toml: Judge<'_>) -> SyntaxError {
        let written = self.slice(&self.line);
        let says = |words: &str| reason.contains(words);
        let here = |message: &str, help: &str| SyntaxError::new(self.range.clone(), message, help);
        if let Some((at, character, name, cure)) = lookalike(written) {
            let start = self.line.start + at;
            let message = format!("{name} (U+{:04X}) is not TOML", u32::from(character));
            let error = SyntaxError::new(start..start + character.len_utf8(), message, cure);
            return SyntaxError { repair: self.straighten(is_toml), ..error };
        }
        if says("duplicate key") || says("cannot extend") {
            return self.duplicate();
        }
        if says("recurs") {
            let message = format!("tables and lists are nested more than {} deep", limits::NESTING);
            return SyntaxError { code: codes::LIMIT_EXCEEDED, ..here(&message, "flatten the value") }.derailing();
        }
        if says("escape") {
            let help = "write `\\\\` for a backslash, or use 'single quotes', which take text as it is";
            return here("this backslash does not start an escape that TOML knows", help);
        }
        let (open, open_text) = self.open_delimiters();
        if let Some(quotes) =
            open_text.filter(|quotes| !self.slice(&(quotes.end..self.text.len())).contains(self.slice(quotes)))
        {
            return SyntaxError::new(quotes, "this text is not closed", "end it with the same three quotes")
                .derailing();
        }
        let is_unclosed = says("unclosed") && !(written.starts_with('[') && written.ends_with(']'));
        if let Some(bracket) = open.clone()
            && (is_unclosed || is_toml(written))
        {
            return SyntaxError::new(bracket, "this bracket is not closed", "add the closing bracket").derailing();
        }
        let starts_statement = open.is_none_or(|bracket| bracket.start >= self.line.start);
        if starts_statement && let Some(mistake) = self.statement(is_toml) {
            return mistake;
        }
        let mistake = if says("basic string") || says("literal string") && !says("expected") {
            let help = "end it with the quote that opened it; text of several lines goes between `'''` and `'''`";
            here("this text is not closed, or holds a control character", help)
        } else {
            let help = "text goes in quotes, with `\\\"` for a quote inside it; commas go between items; each `key = value` has its own line";
            here("this is not valid TOML", help)
        };
        mistake.derailing()
    }

    /// Retypes every lookalike on the line, if that makes it a statement, or items of a list or a table.
    fn straighten(&self, is_toml: Judge<'_>) -> Option<Repair> {
        let (_, open_text) = self.open_delimiters();
        let (line, replacements) = straighten(self.slice(&self.line));
        let is_valid = is_toml(&line) || is_toml(&format!("x = [{line}\n]")) || is_toml(&format!("x = {{{line}\n}}"));
        let opens_or_closes = || is_toml(&format!("{line}\n]")) || is_toml(&format!("x = [{line}"));
        if open_text.is_some() || replacements.is_empty() || !(is_valid || opens_or_closes()) {
            return None;
        }
        let start = self.line.start;
        let edits = replacements.into_iter().map(|(at, plain)| (start + at.start..start + at.end, plain.to_owned()));
        Some(Repair {
            title: "retype the line's quotes and spaces as plain ones",
            is_safe: true,
            edits: edits.collect(),
        })
    }

    fn duplicate(&self) -> SyntaxError {
        let (key, written) = (self.slice(&self.range), self.slice(&self.line));
        let sets_key = |line: &Range<usize>| {
            let line = self.slice(line);
            line == written || line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with('='))
        };
        let first = lines(self.text).take_while(|line| line.end < self.line.start).filter(sets_key).last();
        let help = "a file sets each key, and opens each table, once; merge the two";
        SyntaxError {
            code: codes::DUPLICATE_KEY,
            first,
            ..SyntaxError::new(self.range.clone(), format!("{} is set twice", quoted(key)), help)
        }
    }

    /// What is still open where the parser stumbled: the outermost bracket, and the quotes of a text of several lines.
    fn open_delimiters(&self) -> (Option<Range<usize>>, Option<Range<usize>>) {
        let (mut open, mut closer, mut quote_start) = (Vec::new(), None, 0);
        let mut rest = self.slice(&(0..self.range.start));
        let end = rest.len();
        while let Some(first) = rest.chars().next() {
            let mut skip = first.len_utf8();
            match closer {
                Some(quote @ ("\"" | "\"\"\"")) if first == '\\' && rest.len() > quote.len() => {
                    skip += rest.chars().nth(1).map_or(0, char::len_utf8)
                }
                Some(quote) if rest.starts_with(quote) => (skip, closer) = (quote.len(), None),
                Some("\"" | "'") if first == '\n' => closer = None,
                Some(_) => {}
                None if first == '#' => closer = Some("\n"),
                None if "[{".contains(first) => open.push(end - rest.len()),
                None if "]}".contains(first) => {
                    open.pop();
                }
                None => {
                    closer = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote));
                    skip = closer.map_or(skip, str::len);
                    quote_start = end - rest.len();
                }
            }
            rest = rest.get(skip..).unwrap_or_default();
        }
        let quotes = closer.filter(|quote| quote.len() > 1).map(|quote| quote_start..quote_start + quote.len());
        (open.first().map(|&at| at..at + 1), quotes)
    }

    /// A fault in the shape of a `key = value` line.
    fn statement(&self, is_toml: Judge<'_>) -> Option<SyntaxError> {
        let written = self.slice(&self.line);
        if written.trim_start().starts_with("```") {
            return Some(SyntaxError::new(self.line.clone(), "a Markdown fence is not TOML", "delete this line"));
        }
        if written.trim_start().starts_with('[') {
            let help = "write `[table.NAME]`, with quotes around a name that has odd characters";
            return Some(SyntaxError::new(self.line.clone(), "this is not a valid table header", help));
        }
        let Some((key, value)) = written.split_once('=') else {
            if written.contains(['"', '\'']) {
                return None;
            }
            let message = "expected `=` after the key";
            return Some(SyntaxError::new(self.range.clone(), message, "write `key = value`, one to a line"));
        };
        if !is_toml(&format!("{key}=0")) {
            let help =
                "a key with characters other than letters, digits, `-` and `_` needs quotes: `\"nvidia.com/gpu\" = 1`";
            return Some(SyntaxError::new(
                self.line.start..self.line.start + key.trim_end().len(),
                "this is not a valid key",
                help,
            ));
        }
        let start = self.line.end - value.trim_start().len();
        let value = value.split(" #").next().unwrap_or_default().trim();
        let (message, help) = match value.to_lowercase().as_str() {
            "" => {
                ("this key has no value".to_owned(), "put the value on the same line; empty text is `\"\"`".to_owned())
            }
            _ if value.starts_with(['"', '\'', '[', '{']) || is_toml(written) => return None,
            truth @ ("true" | "false") => {
                (format!("`{value}` is not a TOML value"), format!("booleans are lower case: `{truth}`"))
            }
            _ => (
                format!("{} is not a TOML value", quoted(value)),
                format!("text needs quotes: {}", quoted(&format!("\"{value}\""))),
            ),
        };
        let range = start..start + value.len();
        let repair = bare_value(value, range.clone(), is_toml);
        Some(SyntaxError { repair, ..SyntaxError::new(range, message, help) })
    }
}

/// Makes TOML of a value that was typed without quotes.
fn bare_value(value: &str, range: Range<usize>, is_toml: Judge<'_>) -> Option<Repair> {
    if let Ok(truth) = value.to_lowercase().parse::<bool>() {
        return Some(Repair {
            title: "write it in lower case",
            is_safe: true,
            edits: vec![(range, truth.to_string())],
        });
    }
    let text = format!("\"{value}\"");
    if value.is_empty() || value.contains(['"', '\\']) || !is_toml(&format!("x = {text}")) {
        return None;
    }
    // Other languages' words for nothing, true and false, and whatever may be several values or a mistyped number, are guesses.
    let is_word = value.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:@".contains(c));
    let is_foreign = ["null", "none", "nil", "yes", "no", "on", "off"].contains(&value.to_lowercase().as_str());
    let is_safe = is_word && value.contains(char::is_alphabetic) && !is_foreign;
    Some(Repair { title: "put it in quotes", is_safe, edits: vec![(range, text)] })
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
            '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a non-breaking space", "retype it as an ordinary space"),
            '\u{200b}' | '\u{feff}' => ("an invisible character", "delete it"),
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
    if quote.is_some() { closing } else { None }
}

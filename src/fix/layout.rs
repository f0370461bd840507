//! Every place where a file spells a key. A spec's tree keeps only the first, and none of the lines around it.

mod slot;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

pub use slot::{Slot, SlotKind};
use toml_parser::lexer::TokenKind;

use crate::base::limits;

pub struct Layout {
    /// In the order that they start.
    pub entries: Vec<Entry>,
    /// For each key's range, its entry and its place in that entry's path.
    by_range: HashMap<Range<usize>, (usize, usize)>,
    by_path: BTreeMap<Vec<Rc<str>>, Vec<usize>>,
}

impl Layout {
    pub fn new(text: &str) -> Self {
        let mut layout = Self { entries: entries(text), by_range: HashMap::new(), by_path: BTreeMap::new() };
        for (index, entry) in layout.entries.iter().enumerate() {
            for (depth, key) in entry.path.iter().enumerate().skip(entry.outer) {
                layout.by_range.insert(key.range.clone(), (index, depth));
            }
            layout.by_path.entry(entry.path.iter().map(|key| key.folded.clone()).collect()).or_default().push(index);
        }
        layout
    }

    /// The entry that spells a key at exactly this range, and the key's place in its path.
    pub fn key_at(&self, range: &Range<usize>) -> Option<(&Entry, usize)> {
        self.by_range.get(range).map(|&(index, depth)| (&self.entries[index], depth))
    }

    /// The entries whose path starts with `path`.
    pub fn below(&self, path: &[&str]) -> impl Iterator<Item = &Entry> + use<'_> {
        let path: Vec<_> = path.iter().copied().map(fold).collect();
        let found = self.by_path.range(path.clone()..).take_while(move |(other, _)| other.starts_with(&path));
        found.flat_map(|(_, indices)| indices).map(|&index| &self.entries[index])
    }

    /// Those, and the entries on the way to `path`.
    pub fn around(&self, path: &[&str]) -> impl Iterator<Item = &Entry> + use<'_> {
        let folded: Vec<_> = path.iter().copied().map(fold).collect();
        let above = (1..path.len()).filter_map(move |length| self.by_path.get(&folded[..length]));
        above.flatten().map(|&index| &self.entries[index]).chain(self.below(path))
    }
}

/// In pwc's own keys `-` is `_`.
pub fn fold(name: &str) -> Rc<str> {
    name.replace('-', "_").into()
}

/// A `[header]`, or a `key = value` on a line of its own or in an inline table.
pub struct Entry {
    pub kind: EntryKind,
    /// From the top of the file. An item of a list has a key that no text can spell.
    pub path: Vec<Key>,
    /// How many keys of `path` belong to the tables around it.
    pub outer: usize,
    /// The first token of the value.
    pub value: Range<usize>,
    /// Its whole lines, with the comment lines directly above and the last line's ending. Empty if it is inline.
    pub lines: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Header,
    Statement,
    Inline,
}

#[derive(Clone)]
pub struct Key {
    pub name: Rc<str>,
    folded: Rc<str>,
    /// With its quotes.
    pub range: Range<usize>,
}

impl Key {
    fn new(name: &str, range: Range<usize>) -> Self {
        Self { name: name.into(), folded: fold(name), range }
    }
}

impl Entry {
    /// The keys that are written in this entry itself.
    pub fn own(&self) -> &[Key] {
        &self.path[self.outer..]
    }
}

/// An open bracket of a value, and the path of what it holds.
struct Open {
    is_table: bool,
    path: Vec<Key>,
}

/// Reads only tokens, so that a line that is not TOML spoils no other.
fn entries(text: &str) -> Vec<Entry> {
    let mut reader = Reader::default();
    for token in toml_parser::Source::new(text).lex() {
        let range = token.span().start()..token.span().end();
        if reader.is_beyond_limits() {
            return Vec::new();
        }
        reader.take(token.kind(), range, text);
    }
    reader.entries
}

#[derive(Default)]
struct Reader {
    entries: Vec<Entry>,
    /// The path of the last header.
    table: Vec<Key>,
    open: Vec<Open>,
    /// The parts of the dotted key that is being read.
    keys: Vec<Key>,
    expects: Expects,
    /// Where the comments above the current line start, or else the line.
    start: Option<usize>,
    /// The entry that the current line started.
    statement: Option<usize>,
    is_comment_line: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Expects {
    #[default]
    Key,
    Header {
        is_list: bool,
    },
    Value,
    Nothing,
}

impl Reader {
    fn is_beyond_limits(&self) -> bool {
        let depth = self.open.last().map_or(self.table.len(), |open| open.path.len()) + self.keys.len();
        depth.max(self.open.len()) > 2 * limits::NESTING || self.entries.len() > limits::VALUES + limits::CLUSTER_VALUES
    }

    fn take(&mut self, kind: TokenKind, range: Range<usize>, text: &str) {
        self.start.get_or_insert(range.start);
        match (kind, self.expects) {
            (TokenKind::Newline | TokenKind::Eof, _) if self.open.is_empty() => self.end_line(range.end),
            (TokenKind::Comment, Expects::Key) if self.open.is_empty() => self.is_comment_line = true,
            (TokenKind::Whitespace | TokenKind::Comment | TokenKind::Newline | TokenKind::Eof | TokenKind::Dot, _) => {}
            (
                TokenKind::Atom | TokenKind::BasicString | TokenKind::LiteralString,
                Expects::Key | Expects::Header { .. },
            ) => {
                let name = text.get(range.clone()).unwrap_or_default().trim_matches(['"', '\'']);
                self.keys.push(Key::new(name, range));
            }
            (TokenKind::LeftSquareBracket, Expects::Key) if self.open.is_empty() => {
                self.expects = Expects::Header { is_list: false };
            }
            (TokenKind::LeftSquareBracket, Expects::Header { .. }) => self.expects = Expects::Header { is_list: true },
            (TokenKind::RightSquareBracket, Expects::Header { is_list }) => {
                self.table.clear();
                self.add(EntryKind::Header);
                self.table = self.last_path();
                if is_list {
                    self.table.push(item(range.start));
                }
                self.expects = Expects::Nothing;
            }
            (TokenKind::Equals, Expects::Key) => {
                self.add(if self.open.is_empty() { EntryKind::Statement } else { EntryKind::Inline });
                self.expects = Expects::Value;
            }
            (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, _) => {
                self.open.pop();
                self.keys.clear();
                self.expects = Expects::Nothing;
            }
            (TokenKind::Comma, _) if self.open.last().is_some_and(|open| open.is_table) => self.expects = Expects::Key,
            _ => self.value(kind, range),
        }
    }

    fn value(&mut self, kind: TokenKind, range: Range<usize>) {
        let is_first = self.expects == Expects::Value;
        if is_first && let Some(entry) = self.entries.last_mut() {
            entry.value = range.clone();
        }
        let is_table = kind == TokenKind::LeftCurlyBracket;
        if is_table || kind == TokenKind::LeftSquareBracket {
            let path = match self.open.last() {
                Some(list) if !is_first => [&list.path[..], &[item(range.start)]].concat(),
                _ => self.last_path(),
            };
            self.open.push(Open { is_table, path });
        }
        self.expects = if is_table { Expects::Key } else { Expects::Nothing };
    }

    fn add(&mut self, kind: EntryKind) {
        let mut path = self.open.last().map_or(&self.table, |open| &open.path).clone();
        let outer = path.len();
        path.append(&mut self.keys);
        if kind != EntryKind::Inline {
            self.statement = Some(self.entries.len());
        }
        self.entries.push(Entry { kind, path, outer, value: 0..0, lines: 0..0 });
    }

    fn last_path(&self) -> Vec<Key> {
        self.entries.last().map(|entry| entry.path.clone()).unwrap_or_default()
    }

    fn end_line(&mut self, end: usize) {
        if let Some(index) = self.statement.take() {
            self.entries[index].lines = self.start.unwrap_or(end)..end;
        }
        if !std::mem::take(&mut self.is_comment_line) {
            self.start = None;
        }
        self.keys.clear();
        self.expects = Expects::Key;
    }
}

/// Stands for the item of a list that starts at this offset.
fn item(offset: usize) -> Key {
    Key::new(&format!("\n{offset}"), 0..0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_keys_and_only_keys() {
        let text = "a.'b' = '''\nc = 1\n[d]'''\nhalf\n\n# why\n[e.f]\ng = [\n{ h = 1.5, i.j = [] }, # k = 1\n]\nl = 2";
        let entries = entries(text);
        let path = |entry: &Entry| {
            let names = entry.path.iter().map(|key| if key.range.is_empty() { "*" } else { &key.name });
            names.collect::<Vec<_>>().join(".")
        };
        let paths: Vec<_> = entries.iter().map(path).collect();
        assert_eq!(paths, ["a.b", "e.f", "e.f.g", "e.f.g.*.h", "e.f.g.*.i.j", "e.f.l"]);
        let lines = [1, 2, 5].map(|index| &text[entries[index].lines.clone()]);
        assert_eq!(lines, ["# why\n[e.f]\n", "g = [\n{ h = 1.5, i.j = [] }, # k = 1\n]\n", "l = 2"]);
    }
}

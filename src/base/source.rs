//! Source text, and spans that know which text they point into.

mod loader;
mod newlines;
mod text;

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::io;
use std::ops::{Deref, Range};

pub use loader::{FileKind, Loader, NoFiles};
pub use newlines::PlainNewlines;
pub use text::{Encoding, Position, Source, SourceKind, decode, lines};

/// Every source of a run.
#[derive(Debug, Default)]
pub struct SourceMap(Vec<Source>);

impl SourceMap {
    pub fn add(&mut self, source: Source) -> SourceId {
        self.0.push(source);
        SourceId(saturate(self.0.len()))
    }

    pub fn reserve(&mut self, more: usize) {
        self.0.reserve(more);
    }

    pub fn get(&self, id: SourceId) -> Option<&Source> {
        self.0.get((id.0 as usize).checked_sub(1)?)
    }

    /// The text that a span covers.
    pub fn text(&self, span: Span) -> Option<&str> {
        self.get(span.source)?.text.get(span.range())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceId(u32);

/// A range of bytes in one source. The default points nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub source: SourceId,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(source: SourceId, range: Range<usize>) -> Self {
        Self { source, start: saturate(range.start), end: saturate(range.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The part of this span at `range`, counted from its start.
    pub fn part(self, range: Range<usize>) -> Self {
        let start = self.start as usize;
        Self::new(self.source, start + range.start..start + range.end)
    }

    pub fn is_nowhere(self) -> bool {
        self.source == SourceId::default()
    }

    /// One number, which is how a span travels through serde.
    pub fn pack(self) -> u128 {
        u128::from(self.source.0) << 64 | u128::from(self.start) << 32 | u128::from(self.end)
    }

    pub fn unpack(bits: u128) -> Self {
        Self { source: SourceId((bits >> 64) as u32), start: (bits >> 32) as u32, end: bits as u32 }
    }
}

fn saturate(number: usize) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

/// A value and where it was written. Spans take no part in equality or hashes.
#[derive(Clone, Copy, Debug, Default)]
pub struct At<T> {
    pub value: T,
    pub span: Span,
    /// The key that holds the value, or `span` again where there is none.
    pub key: Span,
}

impl<T> At<T> {
    pub fn new(value: T, span: Span) -> Self {
        Self { value, span, key: span }
    }

    /// Another value, blamed on the same place.
    pub fn with<U>(&self, value: U) -> At<U> {
        At { value, span: self.span, key: self.key }
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for At<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for At<T> {}

impl<T: Hash> Hash for At<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl Borrow<str> for At<String> {
    fn borrow(&self) -> &str {
        &self.value
    }
}

impl<T: fmt::Display> fmt::Display for At<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// The reason for an I/O failure, without the operating system's error number.
pub fn io_reason(error: &io::Error) -> String {
    let text = error.to_string();
    match text.split_once(" (os error") {
        Some((reason, _)) => reason.to_lowercase(),
        // Any other reason, such as git's, may hold a path.
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_systems_own_reason_is_put_in_lower_case() {
        assert_eq!(io_reason(&io::Error::from_raw_os_error(2)), "no such file or directory");
        assert_eq!(io_reason(&io::Error::other("bad config in /Users/Kim")), "bad config in /Users/Kim");
    }
}

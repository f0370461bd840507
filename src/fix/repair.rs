//! Turns the change that a diagnostic asks for into edits of the source text.

use std::collections::HashMap;
use std::ops::Range;

use super::layout::Layout;
use super::{keys, values};
use crate::base::diagnostic::{Change, Diagnostic, Edit, codes};
use crate::base::source::{Encoding, Source, SourceId, SourceKind, SourceMap, Span};
use crate::base::wording::Extent;

/// A fix that can be made.
pub struct Repair<'a> {
    pub title: String,
    pub is_safe: bool,
    pub mends_syntax: bool,
    /// The source that holds every edit.
    pub source: &'a Source,
    /// In order. They do not overlap, and there is at least one.
    pub edits: Vec<Edit>,
}

/// Makes repairs for the diagnostics of one compilation.
pub struct Repairs<'a> {
    sources: &'a SourceMap,
    layouts: HashMap<SourceId, Layout>,
    /// Where each source has its first syntax error with no fix. What looks like keys below it may be lines of a
    /// script whose quotes are wrong, so nothing there is fixed.
    first_unfixable: HashMap<SourceId, usize>,
    /// The same for one whose fix is a guess. Every fix below it is a guess too.
    first_guess: HashMap<SourceId, usize>,
}

impl<'a> Repairs<'a> {
    pub fn new(sources: &'a SourceMap, diagnostics: &[Diagnostic]) -> Self {
        let mut repairs =
            Self { sources, layouts: HashMap::new(), first_unfixable: HashMap::new(), first_guess: HashMap::new() };
        for diagnostic in diagnostics.iter().filter(|diagnostic| diagnostic.code == codes::SYNTAX) {
            let firsts = match repairs.alone(diagnostic) {
                None => &mut repairs.first_unfixable,
                Some(repair) if !repair.is_safe => &mut repairs.first_guess,
                Some(_) => continue,
            };
            let span = diagnostic.primary.span;
            let first = firsts.entry(span.source).or_insert(usize::MAX);
            *first = span.range().start.min(*first);
        }
        repairs
    }

    /// The diagnostic's fix, if it has one in text that can be edited: not a flag, and not UTF-16.
    pub fn get(&mut self, diagnostic: &Diagnostic) -> Option<Repair<'a>> {
        let repair = self.anywhere(diagnostic)?;
        (repair.source.kind != SourceKind::Flag && repair.source.encoding == Encoding::Utf8).then_some(repair)
    }

    /// The same in any source, so that what is left alone can be counted.
    pub(super) fn anywhere(&mut self, diagnostic: &Diagnostic) -> Option<Repair<'a>> {
        let repair = self.alone(diagnostic)?;
        let span = diagnostic.primary.span;
        let is_below =
            |firsts: &HashMap<_, _>| firsts.get(&span.source).is_some_and(|&first| span.range().start > first);
        if is_below(&self.first_unfixable) {
            return None;
        }
        Some(Repair { is_safe: repair.is_safe && !is_below(&self.first_guess), ..repair })
    }

    /// The fix as it would be if the diagnostic were the only one.
    fn alone(&mut self, diagnostic: &Diagnostic) -> Option<Repair<'a>> {
        let fix = diagnostic.fix.as_deref()?;
        let span = fix.change.span();
        let source = self.sources.get(span.source)?;
        let layout = self.layouts.entry(span.source).or_insert_with(|| Layout::new(&source.text));
        let edits = edits(&fix.change, source, layout).filter(|edits| !edits.is_empty())?;
        let edits =
            edits.into_iter().map(|(range, replacement)| Edit { span: Span::new(span.source, range), replacement });
        let mends_syntax = diagnostic.code == codes::SYNTAX;
        Some(Repair { title: fix.title.clone(), is_safe: fix.is_safe, mends_syntax, edits: edits.collect(), source })
    }
}

fn edits(change: &Change, source: &Source, layout: &Layout) -> Option<Vec<(Range<usize>, String)>> {
    let (text, range) = (source.text.as_str(), change.span().range());
    let written = text.get(range.clone())?;
    match change {
        Change::Edits(edits) => Some(edits.iter().map(|edit| (edit.span.range(), edit.replacement.clone())).collect()),
        Change::Respell(_, correction) if correction.extent == Extent::Whole && layout.key_at(&range).is_some() => {
            keys::rename(text, layout, &range, &correction.from, &[&correction.to])
        }
        // A flag's text needs no quotes.
        Change::Respell(_, correction) if source.kind == SourceKind::Flag && written == correction.from => {
            Some(vec![(range, correction.to.clone())])
        }
        Change::Respell(span, correction) => {
            Some(vec![(span.part(values::respell(written, correction)?).range(), correction.to.clone())])
        }
        Change::Retype { from, to, .. } => Some(vec![(range, values::retype(written, from, to)?)]),
        Change::Rekey { from, to, value, .. } => {
            let to: Vec<_> = to.split('.').collect();
            match value {
                Some(value) => keys::replace_switch(text, layout, &range, from, &to, value),
                None => keys::rename(text, layout, &range, from, &to),
            }
        }
        Change::MoveToTop(_) => keys::move_to_top(text, layout, &range),
    }
}

//! What could be written at the cursor. The text around it is seldom TOML yet, so its place is read from tokens.

mod keys;
mod offer;
mod paths;
mod values;

use std::ops::Range;

use indexmap::IndexMap;
pub use offer::CompletionKind;
use offer::Offer;

use super::workspace::View;
use crate::fix::{Slot, SlotKind};

pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// A few words of plain text. May be empty.
    pub detail: String,
    /// Markdown. May be empty.
    pub docs: String,
    /// What is inserted.
    pub text: String,
}

/// All that fits the place, best first, and the bytes on the cursor's line that any of it replaces. The editor narrows
/// the list down by what is typed.
pub fn complete(view: View<'_>, offset: usize) -> (Vec<Completion>, Range<usize>) {
    let Some(slot) = Slot::at(view.text, offset) else { return (Vec::new(), offset..offset) };
    // A closing quote makes editors ask, just as an opening one does.
    if offset == slot.token.end && is_closed_text(&view.text[slot.token.clone()]) {
        return (Vec::new(), offset..offset);
    }
    let token = Token::new(view.text, &slot.token, offset);
    let (offers, range) = match slot.kind {
        SlotKind::Key | SlotKind::Header => (keys::offers(view, &slot), token.inside.clone()),
        SlotKind::Value | SlotKind::Item => {
            values::offers(view, &slot, token.inside.clone(), offset, token.quote.is_some())
        }
    };
    let is_assigned = view.text[slot.token.end..].trim_start_matches([' ', '\t']).starts_with(['=', '.']);
    let written = |offer: &Offer| match (offer.kind, token.quote) {
        (CompletionKind::Variable, _) => offer.label.clone(),
        (_, Some(quote)) => {
            let text =
                if quote == '"' { offer.label.replace('\\', "\\\\").replace('"', "\\\"") } else { offer.label.clone() };
            if token.is_closed || offer.kind == CompletionKind::Folder { text } else { format!("{text}{quote}") }
        }
        (CompletionKind::Key, None) if !is_assigned => format!("{} = ", toml_edit::Key::new(&offer.label)),
        (CompletionKind::Key | CompletionKind::Table, None) => toml_edit::Key::new(&offer.label).to_string(),
        (CompletionKind::Boolean, None) => offer.label.clone(),
        (_, None) => toml_edit::Value::from(&offer.label).to_string(),
    };
    let mut unique = IndexMap::new();
    for offer in offers {
        unique.entry(offer.label.clone()).or_insert(offer);
    }
    let completion = |offer: Offer| Completion {
        text: written(&offer),
        label: offer.label,
        kind: offer.kind,
        detail: offer.detail,
        docs: offer.docs,
    };
    (unique.into_values().map(completion).collect(), range)
}

fn is_closed_text(written: &str) -> bool {
    let quotes = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quotes| written.starts_with(quotes));
    quotes.is_some_and(|quotes| written[quotes.len()..].ends_with(quotes))
}

/// The word or the text that the cursor is in.
struct Token {
    /// The bytes to replace: without quotes, and on the cursor's line.
    inside: Range<usize>,
    quote: Option<char>,
    is_closed: bool,
}

impl Token {
    fn new(text: &str, range: &Range<usize>, offset: usize) -> Self {
        let written = &text[range.clone()];
        let quote = match written.chars().next() {
            Some(quote @ ('"' | '\'')) if offset > range.start => quote,
            _ => return Self { inside: range.clone(), quote: None, is_closed: false },
        };
        let start = offset - text[range.start..offset].trim_start_matches(quote).len();
        let rest = &text[offset..range.end];
        // An unclosed text runs to the end of its line. What follows the cursor there must not be replaced.
        let is_closed = rest.ends_with(quote);
        let end = if is_closed { offset + rest.find([quote, '\r', '\n']).unwrap_or(0) } else { offset };
        let line = text[..offset].rfind(['\r', '\n']).map_or(0, |ending| ending + 1);
        Self { inside: start.max(line)..end, quote: Some(quote), is_closed }
    }
}

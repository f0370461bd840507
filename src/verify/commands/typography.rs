//! Punctuation that a web page or a word processor has put in place of ASCII's.

use crate::base::wording::{Invalid, quoted};

/// Such as `—steps`, which was `--steps`.
pub fn dash(word: &str) -> Option<Invalid> {
    let name = word.strip_prefix(['\u{2010}', '\u{2011}', '–', '—', '−'])?.trim_start_matches('-');
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let message = format!("{} starts with a typographic dash, so it is not a flag", quoted(word));
    Some(Invalid::new(message, "type `-` or `--` in its place"))
}

/// In a word of a script, where the plain character would have had a meaning.
pub fn quote_or_space(word: &str) -> Option<Invalid> {
    let value = word.split_once('=').map_or(word, |(_, value)| value);
    let (problem, help) = if value.starts_with(['“', '‘']) {
        ("a curly quote, which quotes nothing", "type `\"` or `'` in its place")
    } else if word.contains('\u{a0}') {
        ("a non-breaking space, which separates nothing", "type a plain space in its place")
    } else {
        return None;
    };
    Some(Invalid::new(format!("{} has {problem}", quoted(word)), help))
}

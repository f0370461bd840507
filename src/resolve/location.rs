//! Cloud Storage locations.

use crate::base::diagnostic::{Sink, codes};
use crate::base::source::At;
use crate::base::wording::quoted;

pub struct Location<'a> {
    pub bucket: &'a str,
    /// Without slashes at its ends, and empty for the whole bucket.
    pub directory: &'a str,
}

/// `NAME`, `NAME/DIR`, or either after `gs://`.
pub fn bucket<'a>(text: &'a At<String>, sink: &mut Sink) -> Option<Location<'a>> {
    let path = text.strip_prefix("gs://").unwrap_or(text);
    let (bucket, directory) = path.split_once('/').unwrap_or((path, ""));
    let is_edge = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_name = bucket.starts_with(is_edge)
        && bucket.ends_with(is_edge)
        && bucket.chars().all(|c| is_edge(c) || "-_.".contains(c));
    if !is_name || directory.contains(char::is_control) {
        sink.report(codes::INVALID_VALUE, text.span, format!("{} is not a Cloud Storage location", quoted(text)))
            .help("write `gs://BUCKET/DIR`; a bucket's name has lower-case letters, digits, `-`, `_` and `.`");
        return None;
    }
    Some(Location { bucket, directory: directory.trim_matches('/') })
}

/// Checks a location that a program receives, which has to say `gs://`.
pub fn check_url(text: &At<String>, sink: &mut Sink) {
    if text.starts_with("gs://") {
        bucket(text, sink);
    } else {
        sink.report(codes::INVALID_VALUE, text.span, format!("{} is not a `gs://` location", quoted(text)))
            .help("write `gs://BUCKET/DIR`: every host has to reach it");
    }
}

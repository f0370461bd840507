//! Items of a list that must differ in some field.

use std::hash::Hash;

use super::report::Blame;
use crate::base::SmallMap;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::k8s::view::Cursor;

/// Reports each item whose `field` repeats that of an earlier one. `what` reads "container name".
pub fn check_unique<'a>(items: impl Iterator<Item = Cursor<'a>>, field: &'a str, what: &str, sink: &mut Sink) {
    let key = |item: Cursor<'a>| item.value[field].as_str().filter(|text| !text.is_empty());
    for (first, again) in repeats(items, key) {
        let text = quoted(again.get(field).text());
        report_repeat(first, again, field, format!("the {what} {text} is used twice"), sink);
    }
}

/// Each item whose key an earlier item has, after that earlier item.
pub fn repeats<'a, K: Eq + Hash>(
    items: impl Iterator<Item = Cursor<'a>>,
    key: impl Fn(Cursor<'a>) -> Option<K>,
) -> Vec<(Cursor<'a>, Cursor<'a>)> {
    let mut seen = SmallMap::new();
    let mut pairs = Vec::new();
    for item in items {
        if let Some(first) = key(item).and_then(|key| seen.insert(key, item)) {
            pairs.push((first, item));
        }
    }
    pairs
}

pub fn report_repeat<'a>(first: Cursor<'a>, again: Cursor<'a>, field: &'a str, message: String, sink: &mut Sink) {
    let (first_field, field) = (first.get(field), again.get(field));
    // Items of one name in one list share their origins, which then hold the first as `earlier`.
    let other = [first_field.span(), field.earlier(), again.earlier()]
        .into_iter()
        .find(|span| *span != field.span() && !span.is_nowhere());
    field
        .report(sink, codes::DUPLICATE_ENTRY, message)
        .also(other.unwrap_or_default(), "the other one comes from here")
        .help("change or remove one of them");
}

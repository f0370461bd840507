//! The fields that all live objects share, and the values inside controllers' messages.

use k8s_openapi::jiff::Timestamp;

use crate::base::json::Value;
use crate::k8s::{items, text};

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub fn namespace(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

pub fn label<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"]["labels"][key])
}

/// Whether someone has deleted a live object, which a finalizer or its grace period still holds.
pub fn is_being_deleted(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

pub fn time(field: &Value) -> Option<Timestamp> {
    field.as_str()?.parse().ok()
}

#[derive(Clone, Copy, Default)]
pub struct Condition<'a> {
    pub reason: &'a str,
    pub message: &'a str,
}

/// The condition that has this type and status.
pub fn condition<'a>(object: &'a Value, kind: &str, status: bool) -> Option<Condition<'a>> {
    let status = if status { "True" } else { "False" };
    let found =
        items(&object["status"]["conditions"]).iter().find(|it| it["type"] == kind && it["status"] == status)?;
    Some(Condition { reason: text(&found["reason"]), message: text(&found["message"]) })
}

pub fn is(object: &Value, kind: &str) -> bool {
    condition(object, kind, true).is_some()
}

/// When an event last happened. Its writer chooses the field.
pub fn event_time(event: &Value) -> Option<Timestamp> {
    let fields = [&event["series"]["lastObservedTime"], &event["lastTimestamp"], &event["eventTime"]];
    fields.into_iter().find_map(time)
}

/// The words at each `{}` of `pattern`, wherever it occurs in `message`. A word holds no space.
pub fn all_words<'a, const N: usize>(message: &'a str, pattern: &'static str) -> impl Iterator<Item = [&'a str; N]> {
    let mut literals = pattern.split("{}");
    let opening = literals.next().unwrap_or_default();
    message.split(opening).skip(1).filter_map(move |mut rest| {
        let mut words = [""; N];
        for (word, literal) in words.iter_mut().zip(literals.clone()) {
            (*word, rest) = match literal {
                "" => rest.split_once([' ', ',', ';']).unwrap_or((rest, "")),
                _ => rest.split_once(literal)?,
            };
        }
        words.iter().all(|word| !word.is_empty() && !word.contains(' ')).then_some(words)
    })
}

/// The first of [`all_words`].
pub fn words<'a, const N: usize>(message: &'a str, pattern: &'static str) -> Option<[&'a str; N]> {
    all_words(message, pattern).next()
}

//! YAML in and out, with the meaning that kubectl gives it.
//!
//! serde_yaml reads but must not write: it leaves `on`, `y` and `1_000` unquoted, and kubectl then reads a
//! boolean or a number. serde-saphyr quotes for YAML 1.1 readers too.

mod cause;
mod error;
mod guard;
mod read;
mod scalar;
#[cfg(test)]
mod tests;

use serde::{Serialize, Serializer};
use serde_saphyr::DoubleQuoted;

use crate::base::json::Value;

pub use error::ReadError;
pub use read::{objects, read, spellings};

/// One document, without a `---` line. Text of several lines becomes a literal block, and nothing is folded.
pub fn write(value: &Value) -> String {
    let options = serde_saphyr::ser_options! { folded_wrap_chars: usize::MAX };
    // Writing fails only on bad options or a failing writer, and a `String` never fails.
    serde_saphyr::to_string_with_options(&Portable(value), options).unwrap_or_default()
}

/// Writes a value with the few extra quotes that kustomize needs.
struct Portable<'a>(&'a Value);

impl Serialize for Portable<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::String(text) if opens_with_tab(text) => DoubleQuoted(text).serialize(serializer),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Portable)),
            Value::Object(map) => serializer.collect_map(map.iter().map(|(key, value)| (key, Portable(value)))),
            other => other.serialize(serializer),
        }
    }
}

/// Go's YAML readers take the first tab of such a block for indentation, and refuse it.
fn opens_with_tab(text: &str) -> bool {
    text.trim_start_matches('\n').starts_with('\t')
}

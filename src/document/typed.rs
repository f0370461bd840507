//! Reads a tree into a Rust type, and reports every value that does not fit.
//!
//! serde stops at its first error. So each one is reported, its value is marked broken, and reading starts
//! again. The types are thus the only judge of what is valid, and a good document is read once.

use std::cell::RefCell;
use std::collections::HashSet;

use serde::de::{self, DeserializeOwned, Visitor};

use super::deserializer::{Reader, UnknownKey};
use super::mistake::{Misfit, Mistake};
use super::{Node, Value};
use crate::base::diagnostic::{Fix, Sink, codes};
use crate::base::limits;
use crate::base::wording::{Help, list, quoted, suggest_keyword};

/// Knows a cure for an unknown key that its spelling would not suggest.
pub type Hints<'a> = &'a dyn Fn(&UnknownKey) -> Option<Hint>;

pub struct Hint {
    pub help: Help,
    /// A fix that is more than a correction of the spelling.
    pub fix: Option<Fix>,
}

/// Gives what could be read, even after mistakes. Values that could be text are settled in `root` on the way.
pub fn read<T: DeserializeOwned>(root: &mut Node, hints: Hints<'_>, sink: &mut Sink) -> Option<T> {
    let mut result = None;
    let mut attempt = |reader: Reader<'_>| T::deserialize(reader).map(|value| result = Some(value));
    read_until_it_fits(root, &mut attempt, hints, sink);
    result
}

/// Reads the keys that `T` takes from a table whose values are known to be good, and leaves the rest.
pub fn read_part<T: DeserializeOwned>(node: &Node) -> Option<T> {
    T::deserialize(Reader::new(node, None)).ok()
}

type Attempt<'a> = &'a mut dyn FnMut(Reader<'_>) -> Result<(), Mistake>;

fn read_until_it_fits(root: &mut Node, attempt: Attempt<'_>, hints: Hints<'_>, sink: &mut Sink) {
    let mut mistakes = 0;
    let mut reported = HashSet::new();
    // When a value fails both as typed and as text, the first failure is the one that explains it.
    let mut as_typed = None;
    for _ in 0..limits::READINGS {
        let unknown = RefCell::default();
        let outcome = attempt(Reader::new(root, Some(&unknown)));
        let mut unknown: Vec<UnknownKey> = unknown.into_inner();
        unknown.retain(|unknown| !reported.contains(&unknown.key.span));
        let mut report_unknown = |sink: &mut Sink| {
            for unknown in &unknown {
                reported.insert(unknown.key.span);
                report(unknown, hints, sink);
            }
        };
        let Err(mistake) = outcome else {
            return report_unknown(sink);
        };
        let Some(node) = mistake.locate(root) else {
            sink.report(codes::INVALID_VALUE, root.span, "this table cannot be read");
            return;
        };
        let diagnostic = mistake.describe(node);
        if let Some(text) = node.as_text.take() {
            node.value = Value::Text(text.into());
            as_typed = diagnostic;
            continue;
        }
        report_unknown(sink);
        sink.extend(as_typed.take().filter(|first| first.primary.span == node.span).or(diagnostic));
        node.value = Value::Broken;
        mistakes += 1;
        if mistake.path.is_empty() || mistakes == limits::MISTAKES {
            return;
        }
    }
    if mistakes == 0 {
        let message = format!("more than {} numbers or booleans stand where text is wanted", limits::READINGS);
        sink.report(codes::LIMIT_EXCEEDED, root.span, message).help("make them text: `${{ vars.n | string }}`");
    }
}

fn report(unknown: &UnknownKey, hints: Hints<'_>, sink: &mut Sink) {
    const FEW: usize = 12;
    let (help, fix) = hints(unknown).map_or((None, None), |hint| (Some(hint.help), hint.fix));
    let help = help.or_else(|| suggest_keyword(&unknown.key, unknown.known.iter().copied()));
    let help = help.unwrap_or_else(|| {
        if unknown.known.len() <= FEW {
            format!("this table takes {}", list(&unknown.known, "and")).into()
        } else {
            "`pwc schema` lists every key; Kubernetes fields go under `patch`, in Kubernetes' spelling".into()
        }
    });
    let diagnostic = sink
        .report(codes::UNKNOWN_KEY, unknown.key.span, format!("unknown key {}", quoted(&unknown.key)))
        .label("not a key of this table")
        .help(help);
    if let Some(fix) = fix {
        diagnostic.fix(fix);
    }
}

/// The keys that a struct takes itself, without those of the groups that it embeds.
pub fn keys_of<T: DeserializeOwned>() -> &'static [&'static str] {
    struct Probe;

    impl<'de> de::Deserializer<'de> for Probe {
        type Error = Mistake;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Mistake> {
            Err(Misfit::Choice { choices: &[] }.into())
        }

        fn deserialize_struct<V: Visitor<'de>>(
            self,
            _: &str,
            choices: &'static [&'static str],
            _: V,
        ) -> Result<V::Value, Mistake> {
            Err(Misfit::Choice { choices }.into())
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
            unit unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    match T::deserialize(Probe) {
        Err(Mistake { misfit: Misfit::Choice { choices }, .. }) => choices,
        _ => &[],
    }
}

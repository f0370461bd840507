//! Reads other people's YAML and JSON, within limits that aliases cannot get round.

use std::cell::{Cell, RefCell};
use std::fmt;

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, Visitor};

use super::cause::{NO_BREAK_SPACE, explain};
use super::guard::{refuse_redefined_anchors, refuse_runaway, too_deep};
use super::{ReadError, scalar};
use crate::base::json::{Map, Value};
use crate::base::limits::{YAML_BYTES, YAML_NESTING, YAML_VALUES};
use crate::base::wording::quoted;

/// Every document that is not empty.
pub fn read(text: &str) -> Result<Vec<Value>, ReadError> {
    refuse_runaway(text)?;
    // JSON is almost YAML, but YAML has no surrogate pairs.
    if let Some(document) = json(text) {
        return Ok(vec![document]);
    }
    refuse_redefined_anchors(text)?;
    let reading = Reading::new(text);
    let mut documents = Vec::new();
    for document in serde_yaml::Deserializer::from_str(text) {
        match reading.root().deserialize(document) {
            Ok(Value::Null) => {}
            Ok(value) => documents.push(value),
            Err(error) => {
                let position = error.location().map(|at| (at.line(), at.column()));
                return Err(match reading.refusal.take() {
                    Some(message) => ReadError { position, message },
                    None => explain(&error.to_string(), position, text),
                });
            }
        }
    }
    Ok(documents)
}

/// As [`read`], with each `List`, such as `kubectl get -o yaml` prints, replaced by its items.
/// A KRM `ResourceList` holds more than items, and stays whole.
pub fn objects(text: &str) -> Result<Vec<Value>, ReadError> {
    Ok(open_lists(read(text)?))
}

/// The [`objects`] of a valid text again, with each number and boolean as the text that was typed.
pub fn spellings(text: &str) -> Vec<Value> {
    // serde gives a scalar's spelling only to a reader that asks for text, so a first reading finds the scalars.
    let read_all = |reading: &Reading<'_>| -> Vec<Value> {
        let documents = serde_yaml::Deserializer::from_str(text).map_while(|it| reading.root().deserialize(it).ok());
        documents.filter(|document| !document.is_null()).collect()
    };
    let first = Reading::new(text);
    read_all(&first);
    open_lists(read_all(&Reading { as_text: first.non_text.take(), ..Reading::new(text) }))
}

fn open_lists(documents: Vec<Value>) -> Vec<Value> {
    let mut objects = Vec::new();
    for mut document in documents {
        let is_list = document["kind"].as_str().is_some_and(|kind| kind.ends_with("List") && kind != "ResourceList");
        match document.get_mut("items") {
            Some(Value::Array(items)) if is_list => objects.append(items),
            _ => objects.push(document),
        }
    }
    objects
}

fn json(text: &str) -> Option<Value> {
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = Reading::new(text).root().deserialize(&mut reader).ok()?;
    reader.end().ok()?;
    Some(value)
}

/// What the reading of one text has used up, and why it stopped.
struct Reading<'a> {
    text: &'a str,
    nodes: Cell<usize>,
    bytes: Cell<usize>,
    /// Why pwc, and not the parser, stopped. serde_yaml would wrap the words in its own.
    refusal: Cell<Option<String>>,
    /// The numbers and booleans so far, each by the count of nodes before it.
    non_text: RefCell<Vec<usize>>,
    /// Those of an earlier reading, which this one takes as text.
    as_text: Vec<usize>,
}

impl<'a> Reading<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            nodes: Cell::new(0),
            bytes: Cell::new(0),
            refusal: Cell::new(None),
            non_text: RefCell::default(),
            as_text: Vec::new(),
        }
    }

    fn root(&self) -> ValueReader<'_> {
        ValueReader { reading: self, depth: 0, siblings: None }
    }

    fn refuse<E: de::Error>(&self, message: impl Into<String>) -> E {
        self.refusal.set(Some(message.into()));
        E::custom("refused")
    }

    fn spend<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        self.nodes.set(self.nodes.get() + 1);
        self.bytes.set(self.bytes.get().saturating_add(bytes));
        if self.nodes.get() > YAML_VALUES || self.bytes.get() > YAML_BYTES {
            let size = YAML_BYTES >> 20;
            return Err(self
                .refuse(format!("with its aliases expanded, it holds more than {YAML_VALUES} values or {size} MiB")));
        }
        Ok(())
    }

    /// serde hides a scalar's style, but one that is borrowed from the text shows what stands before it.
    fn is_plain(&self, scalar: &str) -> bool {
        let offset = (scalar.as_ptr().addr()).wrapping_sub(self.text.as_ptr().addr());
        self.text.get(..offset).is_some_and(|before| !before.ends_with(['"', '\'']) && !before.ends_with("!!str "))
    }
}

/// Reads one value, and charges it to the limits.
#[derive(Clone, Copy)]
struct ValueReader<'a> {
    reading: &'a Reading<'a>,
    depth: usize,
    /// For a key: the entries before it. Keys are judged here, so that an error gets the key's own line.
    siblings: Option<&'a Map>,
}

impl ValueReader<'_> {
    fn scalar<E: de::Error>(self, value: impl Into<Value>) -> Result<Value, E> {
        let value = value.into();
        self.reading.spend(value.as_str().map_or(0, str::len))?;
        let Some(siblings) = self.siblings else {
            return Ok(value);
        };
        let key = match value {
            Value::Null => return Err(self.reading.refuse("a key is empty or null; quote it")),
            Value::String(key) => key,
            other => other.to_string().into(),
        };
        if siblings.contains_key(&key) {
            let message = format!("the key {} appears twice; keep one", quoted(&key));
            return Err(self.reading.refuse(message));
        }
        Ok(key.into())
    }

    fn child<E: de::Error>(self) -> Result<Self, E> {
        self.reading.spend(0)?;
        if self.siblings.is_some() {
            return Err(self
                .reading
                .refuse("a list or mapping stands where a key should; fill in templates such as `{{ x }}` first"));
        }
        if self.depth >= YAML_NESTING {
            return Err(self.reading.refuse(too_deep()));
        }
        let depth = self.depth + 1;
        Ok(Self { depth, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for ValueReader<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        let position = self.reading.nodes.get();
        if self.reading.as_text.binary_search(&position).is_ok() {
            return self.scalar(<String as de::Deserialize>::deserialize(reader)?);
        }
        let value = reader.deserialize_any(self)?;
        if value.is_number() || value.is_boolean() {
            self.reading.non_text.borrow_mut().push(position);
        }
        Ok(value)
    }
}

impl<'de> Visitor<'de> for ValueReader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        self.scalar(Value::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Value, E> {
        self.scalar(Value::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Value, E> {
        self.scalar(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        self.scalar(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        self.scalar(value)
    }

    fn visit_i128<E: de::Error>(self, value: i128) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u128<E: de::Error>(self, value: u128) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        match scalar::float(value) {
            Some(number) => self.scalar(number),
            None => Err(self.reading.refuse("Kubernetes takes only finite numbers; quote this")),
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.scalar(text)
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Value, E> {
        let is_plain = self.reading.is_plain(text);
        if is_plain && self.siblings.is_some() && text.starts_with(NO_BREAK_SPACE) {
            return Err(self.reading.refuse("a non-breaking space indents this key; replace it with a space"));
        }
        if is_plain && let Some(value) = scalar::plain(text) {
            return self.scalar(value);
        }
        self.scalar(text)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, _: A) -> Result<Value, A::Error> {
        Err(self.reading.refuse("Kubernetes knows no `!` tags; quote text that starts with `!`"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let child = self.child()?;
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(child)? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let child = self.child()?;
        let mut written = Map::new();
        while let Some(Value::String(key)) = entries.next_key_seed(ValueReader { siblings: Some(&written), ..child })? {
            written.insert(key, entries.next_value_seed(child)?);
        }
        expand_merge_key(written).ok_or_else(|| self.reading.refuse("`<<` takes a mapping, or a list of them"))
    }
}

/// As in kubectl, `<<` overrides the keys above it, and the first mapping of a list wins.
fn expand_merge_key(written: Map) -> Option<Value> {
    if !written.contains_key("<<") {
        return Some(written.into());
    }
    let mut merged = Map::new();
    for (key, value) in written {
        match (key.as_str(), value) {
            ("<<", Value::Object(base)) => merged.extend(base),
            ("<<", Value::Array(bases)) => {
                for mut base in bases.into_iter().rev() {
                    merged.extend(std::mem::take(base.as_object_mut()?));
                }
            }
            ("<<", _) => return None,
            (_, value) => {
                merged.insert(key, value);
            }
        }
    }
    Some(merged.into())
}

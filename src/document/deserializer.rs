//! A serde `Deserializer` over the spanned tree.
//!
//! Beyond the usual it gives each `At<T>` its spans, notes the keys that no field takes, and hands a field whose
//! name starts with `..` the same table again, which is how spec types share groups of keys.

use std::cell::{Cell, RefCell};
use std::iter;

use compact_str::CompactString;
use serde::de::value::{StrDeserializer, U128Deserializer};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::mistake::{Misfit, Mistake, Shape, Step};
use super::{Node, Table, Value};
use crate::base::source::{At, Span};
use crate::base::units::Unit;
use crate::base::{limits, small_map};

/// Asks `deserialize_newtype_struct` for any value, with decimal numbers as the text that was typed.
pub const AS_TYPED: &str = "$as-typed";
/// Asks `deserialize_newtype_struct` for a list or a table, and for nothing in place of any other value.
pub const GLANCE: &str = "$glance";
/// Asks `deserialize_tuple_struct` for a value's span, its key's span, and then the value as often as it is wanted.
pub const SPANNED: &str = "$spanned";
const EMBEDDED: &str = "..";

#[derive(Debug)]
pub struct UnknownKey {
    pub key: At<String>,
    /// The header or braces of the table that holds it.
    pub table: Span,
    /// The keys that this table takes.
    pub known: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    node: &'a Node,
    /// Where to note the keys that no field takes.
    unknown: Option<&'a RefCell<Vec<UnknownKey>>>,
    /// While reading an embedded group, the state of the struct that embeds it.
    shared: Option<&'a Shared>,
}

/// What a struct and the groups that it embeds find out together.
#[derive(Default)]
struct Shared {
    /// The fields of each group.
    groups: RefCell<Vec<&'static [&'static str]>>,
    /// A bit for each of the table's first entries, set once a field has taken it. No two groups have a key in common, so
    /// this only saves searching.
    taken: Cell<u64>,
}

impl Shared {
    fn bit(position: usize) -> u64 {
        if position < 64 { 1 << position } else { 0 }
    }

    fn take(&self, position: usize) {
        self.taken.set(self.taken.get() | Self::bit(position));
    }

    fn is_taken(&self, position: usize) -> bool {
        self.taken.get() & Self::bit(position) != 0
    }
}

impl<'a> Reader<'a> {
    pub fn new(node: &'a Node, unknown: Option<&'a RefCell<Vec<UnknownKey>>>) -> Self {
        Self { node, unknown, shared: None }
    }

    fn at(self, node: &'a Node) -> Self {
        Self { node, shared: None, ..self }
    }

    fn mismatch(visitor: &dyn de::Expected) -> Mistake {
        de::Error::invalid_type(de::Unexpected::Other(""), visitor)
    }

    fn entries(self, table: &'a Table, fields: Option<&'static [&'static str]>) -> Entries<'a> {
        let groups = fields.unwrap_or_default().iter();
        Entries { reader: self, fields, groups, entries: table.iter().enumerate(), pending: None }
    }

    fn note_unknown(self, table: &Table, fields: &'static [&'static str], shared: &Shared) {
        let is_all_taken = || (0..table.len()).all(|position| shared.is_taken(position));
        let Some(mut noted) = self.unknown.filter(|_| !is_all_taken()).map(RefCell::borrow_mut) else {
            return;
        };
        let groups = shared.groups.borrow();
        let fields = iter::once(&fields).chain(groups.iter()).flat_map(|fields| fields.iter().copied());
        let known = Vec::from_iter(fields.filter(|field| !field.starts_with(EMBEDDED)));
        let room = limits::MISTAKES.saturating_sub(noted.len());
        let unknown = table.iter().filter(|(key, node)| !node.is_malformed && !known.contains(&key.as_str()));
        noted.extend(unknown.take(room).map(|(key, node)| UnknownKey {
            key: At::new(key.to_string(), node.key),
            table: self.node.span,
            known: known.clone(),
        }));
    }
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match &self.node.value {
            Value::Text(text) => visitor.visit_str(text),
            Value::Integer(number) => visitor.visit_i64(*number),
            Value::Float(text) => visitor.visit_f64(text.parse().unwrap_or(f64::NAN)),
            Value::Boolean(truth) => visitor.visit_bool(*truth),
            Value::List(items) => visitor.visit_seq(Items { reader: self, items: items.iter().enumerate() }),
            Value::Table(table) => visitor.visit_map(self.entries(table, None)),
            Value::Broken => visitor.visit_unit(),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        match self.node.text() {
            Some(text) => visitor.visit_str(text),
            None => Err(Self::mismatch(&visitor)),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Mistake> {
        if let Some(unit) = Unit::named(name) {
            return visitor.visit_newtype_struct(self).map_err(|mistake| mistake.of_unit(unit));
        }
        match (name, &self.node.value) {
            (GLANCE, Value::List(_) | Value::Table(_)) => self.deserialize_any(visitor),
            (GLANCE, _) => visitor.visit_unit(),
            (AS_TYPED, Value::Float(text)) => visitor.visit_str(text),
            (AS_TYPED, _) => self.deserialize_any(visitor).map_err(|mistake| mistake.wanting(Shape::Text)),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        self.deserialize_any(visitor).map_err(|mistake| mistake.wanting(Shape::Number))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, name: &str, _: usize, visitor: V) -> Result<V::Value, Mistake> {
        match name {
            SPANNED => visitor.visit_seq(Spanned { reader: self, next: 0 }),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let Some(table) = self.node.table() else {
            return Err(Self::mismatch(&visitor));
        };
        let own = Shared::default();
        if let Some(shared) = self.shared {
            shared.groups.borrow_mut().push(fields);
        }
        let reader = Reader { shared: self.shared.or(Some(&own)), ..self };
        let result = visitor.visit_map(reader.entries(table, Some(fields)));
        let read_to_the_end = result.as_ref().err().is_none_or(|mistake| mistake.path.is_empty());
        if self.shared.is_none() && read_to_the_end {
            self.note_unknown(table, fields, &own);
        }
        result
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let letters = |text: &str| text.trim().to_lowercase().replace(['-', '_'], "");
        let typed = self.node.text();
        let nearly = || typed.map(letters).and_then(|typed| choices.iter().find(|choice| letters(choice) == typed));
        match choices.iter().find(|choice| Some(**choice) == typed).or_else(nearly) {
            Some(choice) => visitor.visit_enum(StrDeserializer::new(choice)),
            None => Err(Misfit::Choice { choices }.into()),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i128 u8 u16 u32 u64 u128 f32 f64 char bytes byte_buf
        unit unit_struct seq tuple map identifier ignored_any
    }
}

struct Entries<'a> {
    reader: Reader<'a>,
    /// `None` for a table of free names.
    fields: Option<&'static [&'static str]>,
    groups: std::slice::Iter<'static, &'static str>,
    entries: iter::Enumerate<small_map::Iter<'a, CompactString, Node>>,
    /// The entry whose key was handed out last, or `None` after an embedded group's name.
    pending: Option<(&'a str, &'a Node)>,
}

impl<'a> Entries<'a> {
    fn advance(&mut self) -> Option<&'a str> {
        if let Some(group) = self.groups.find(|field| field.starts_with(EMBEDDED)) {
            return Some(group);
        }
        let of_struct = self.fields.zip(self.reader.shared);
        let (_, (key, node)) = self.entries.find(|&(position, (key, node))| {
            if let Some((fields, shared)) = of_struct {
                if shared.is_taken(position) || !fields.contains(&key.as_str()) || key.starts_with(EMBEDDED) {
                    return false;
                }
                // A broken value is passed over, but its key is known all the same.
                shared.take(position);
            }
            !node.is_broken()
        })?;
        self.pending = Some((key, node));
        Some(key)
    }
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Mistake;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Mistake> {
        let Some(key) = self.advance() else {
            return Ok(None);
        };
        let span = self.pending.map(|(_, node)| node.key).unwrap_or_default();
        seed.deserialize(Key { key, span, reader: self.reader }).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Mistake> {
        let reader = self.pending.map_or(self.reader, |(_, node)| self.reader.at(node));
        seed.deserialize(reader).map_err(|mistake| match self.pending {
            Some((key, _)) => mistake.within(Step::Key(key.to_owned())),
            None => mistake,
        })
    }

    fn size_hint(&self) -> Option<usize> {
        self.entries.size_hint().1
    }
}

/// A key, which becomes a node of its own only when its span is wanted.
struct Key<'a> {
    key: &'a str,
    span: Span,
    reader: Reader<'a>,
}

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = Mistake;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mistake> {
        visitor.visit_str(self.key)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Mistake> {
        let node = Node::new(Value::Text(self.key.into()), self.span);
        self.reader.at(&node).deserialize_tuple_struct(name, length, visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option
        unit unit_struct newtype_struct seq tuple map struct enum identifier ignored_any
    }
}

struct Items<'a> {
    reader: Reader<'a>,
    items: iter::Enumerate<std::slice::Iter<'a, Node>>,
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Mistake;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Mistake> {
        let Some((index, node)) = self.items.find(|(_, node)| !node.is_broken()) else {
            return Ok(None);
        };
        let item = seed.deserialize(self.reader.at(node));
        item.map(Some).map_err(|mistake| mistake.within(Step::Item(index)))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

/// The parts of a node, in the order that [`SPANNED`] promises.
struct Spanned<'a> {
    reader: Reader<'a>,
    next: usize,
}

impl<'de> SeqAccess<'de> for Spanned<'_> {
    type Error = Mistake;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Mistake> {
        let node = self.reader.node;
        self.next += 1;
        match self.next {
            1 => seed.deserialize(U128Deserializer::new(node.span.pack())).map(Some),
            2 => seed.deserialize(U128Deserializer::new(node.key.pack())).map(Some),
            _ => seed.deserialize(self.reader).map(Some),
        }
    }
}

//! Types that ask the reader for more than serde's data model holds: spans, a value's shape, a second look.
//! They stand in for serde's `untagged` and `flatten`, which buffer values and so lose spans.

use std::fmt;
use std::marker::PhantomData;

use schemars::{JsonSchema, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::deserializer::{AS_TYPED, GLANCE, SPANNED};
use super::{Node, Table, Value};
use crate::base::source::{At, Span};
use crate::base::units::inline_schema;

/// The short form of a key, a scalar, or its long form, a list or a table.
#[derive(Clone, Debug)]
pub enum Either<Short, Long> {
    Short(Short),
    Long(Long),
}

/// What can be the long form of an [`Either`]: a table unless it says otherwise.
pub trait LongForm {
    const IS_LIST: bool = false;
}

impl<T> LongForm for Vec<T> {
    const IS_LIST: bool = true;
}

/// One value, read as two types.
pub struct Both<First, Second>(pub First, pub Second);

/// Text, or a number or boolean that stands for its own spelling.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scalar(pub String);

/// A type that is built from a value's spans and any number of looks at the value.
pub trait FromLooks<'de>: Sized {
    fn from_looks<A: SeqAccess<'de>>(place: At<()>, looks: &mut A) -> Result<Self, A::Error>;
}

fn look<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(looks: &mut A) -> Result<T, A::Error> {
    looks.next_element()?.ok_or_else(|| de::Error::custom("this value cannot be read"))
}

fn with_looks<'de, T: FromLooks<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    struct Looks<T>(PhantomData<T>);

    impl<'de, T: FromLooks<'de>> Visitor<'de> for Looks<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a value with its spans")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<T, A::Error> {
            let (span, key) = (Span::unpack(look(&mut parts)?), Span::unpack(look(&mut parts)?));
            T::from_looks(At { value: (), span, key }, &mut parts)
        }
    }

    deserializer.deserialize_tuple_struct(SPANNED, 0, Looks(PhantomData))
}

impl<'de, T: Deserialize<'de>> FromLooks<'de> for At<T> {
    fn from_looks<A: SeqAccess<'de>>(place: At<()>, looks: &mut A) -> Result<Self, A::Error> {
        Ok(place.with(look(looks)?))
    }
}

impl<'de, Short: Deserialize<'de>, Long: Deserialize<'de> + LongForm> FromLooks<'de> for Either<Short, Long> {
    fn from_looks<A: SeqAccess<'de>>(_: At<()>, looks: &mut A) -> Result<Self, A::Error> {
        let is_long = look::<Form, A>(looks)? == if Long::IS_LIST { Form::List } else { Form::Table };
        // A value of neither form is told about the short one, which most people write.
        if is_long { look(looks).map(Self::Long) } else { look(looks).map(Self::Short) }
    }
}

impl<'de, First: Deserialize<'de>, Second: Deserialize<'de>> FromLooks<'de> for Both<First, Second> {
    fn from_looks<A: SeqAccess<'de>>(_: At<()>, looks: &mut A) -> Result<Self, A::Error> {
        Ok(Self(look(looks)?, look(looks)?))
    }
}

macro_rules! deserialize_with_looks {
    ($($name:ident<$($parameter:ident),*>),*) => {
        $(impl<'de, $($parameter),*> Deserialize<'de> for $name<$($parameter),*>
        where
            Self: FromLooks<'de>,
        {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                with_looks(deserializer)
            }
        })*
    };
}

deserialize_with_looks!(At<T>, Either<Short, Long>, Both<First, Second>);

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(AS_TYPED, Tree { scalars_only: true }).and_then(|value| match value {
            Value::Text(text) => Ok(Self(text.into())),
            other => other.scalar_text().map(Self).ok_or_else(|| de::Error::custom("this value cannot be read")),
        })
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Tree { scalars_only: false })
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let At { value, span, key } = At::deserialize(deserializer)?;
        Ok(Self { key, ..Self::new(value, span) })
    }
}

/// What kind of value is there, found without reading it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Scalar,
    List,
    Table,
}

impl<'de> Deserialize<'de> for Form {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(GLANCE, Glance)
    }
}

struct Glance;

impl<'de> Visitor<'de> for Glance {
    type Value = Form;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Form, E> {
        Ok(Form::Scalar)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<Form, A::Error> {
        Ok(Form::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, _: A) -> Result<Form, A::Error> {
        Ok(Form::Table)
    }
}

struct Tree {
    scalars_only: bool,
}

impl<'de> Visitor<'de> for Tree {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a number or a boolean")
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Integer(number))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(Value::Float(number.to_string()))
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Boolean(truth))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        if self.scalars_only {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Value, A::Error> {
        if self.scalars_only {
            return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
        }
        Table::deserialize(MapAccessDeserializer::new(entries)).map(Value::from)
    }
}

inline_schema!([T: JsonSchema] At<T>, |generator| generator.subschema_for::<T>());
inline_schema!([] Scalar, |_| json_schema!({ "type": ["string", "number", "boolean"] }));
inline_schema!([Short: JsonSchema, Long: JsonSchema] Either<Short, Long>, |generator| {
    json_schema!({ "anyOf": [generator.subschema_for::<Short>(), generator.subschema_for::<Long>()] })
});

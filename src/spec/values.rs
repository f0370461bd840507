//! The kinds of value that several keys share. Each states its range once, for the reader and the schema.

use std::fmt;
use std::ops::{Deref, RangeInclusive};

use schemars::{JsonSchema, json_schema};
use serde::de::{self, Deserialize, Deserializer, Visitor};

use crate::base::SmallMap;
use crate::base::limits;
use crate::base::source::At;
use crate::base::units::{Quantity, Unit, inline_schema, whole_number};
use crate::document::{Either, Scalar, Value};

/// A table keyed by names that the user chose, in order of first appearance.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(transparent)]
pub struct Named<T>(SmallMap<At<String>, T>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(SmallMap::new())
    }
}

impl<T> Deref for Named<T> {
    type Target = SmallMap<At<String>, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

inline_schema!([T: JsonSchema] Named<T>, |generator| {
    json_schema!({ "type": "object", "additionalProperties": generator.subschema_for::<T>() })
});

/// A whole number in a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count<const MIN: u32, const MAX: u32 = { i32::MAX as u32 }>(pub u32);

pub type Port = Count<1, 65_535>;

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Count<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_i64(Within(MIN..=MAX)).map(Self)
    }
}

/// A whole number of 32 bits, which may be negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signed<const MAX: i32 = { i32::MAX }>(pub i32);

impl<'de, const MAX: i32> Deserialize<'de> for Signed<MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_i64(Within(i32::MIN..=MAX)).map(Self)
    }
}

inline_schema!([const MAX: i32] Signed<MAX>, |_| {
    json_schema!({ "type": "integer", "minimum": i32::MIN, "maximum": MAX })
});

struct Within<T>(RangeInclusive<T>);

impl<T: TryFrom<i64> + PartialOrd + fmt::Display> Visitor<'_> for Within<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a whole number from {} to {}", self.0.start(), self.0.end())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        let within = T::try_from(number).ok().filter(|number| self.0.contains(number));
        within.ok_or_else(|| E::invalid_value(de::Unexpected::Signed(number), &self))
    }
}

inline_schema!([const MIN: u32, const MAX: u32] Count<MIN, MAX>, |_| {
    json_schema!({ "type": "integer", "minimum": MIN, "maximum": MAX })
});

/// One word, or a list of them.
#[derive(Clone, Debug, Default)]
pub struct Words(Vec<At<String>>);

type WordsAsTyped = Either<At<String>, Vec<At<String>>>;

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match WordsAsTyped::deserialize(deserializer)? {
            Either::Short(word) => Self(vec![word]),
            Either::Long(words) if words.len() > limits::WORDS => {
                let (count, most) = (words.len(), limits::WORDS);
                return Err(de::Error::custom(format!("this list has {count} items, and the limit is {most}")));
            }
            Either::Long(words) => Self(words),
        })
    }
}

impl Deref for Words {
    type Target = [At<String>];

    fn deref(&self) -> &[At<String>] {
        &self.0
    }
}

inline_schema!([] Words, |generator| generator.subschema_for::<WordsAsTyped>());

/// An exit code other than 0, or a range of them.
#[derive(Clone, Debug)]
pub struct ExitCodes(pub RangeInclusive<u8>);

impl<'de> Deserialize<'de> for ExitCodes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Scalar(text) = Scalar::deserialize(deserializer)?;
        let code = |text: &str| u8::try_from(whole_number(text.trim())?).ok().filter(|&code| code > 0);
        let (first, last) = text.split_once('-').unwrap_or((&text, &text));
        match (code(first), code(last)) {
            (Some(first), Some(last)) if first <= last => Ok(Self(first..=last)),
            _ => {
                let expected = "codes from 1 to 255, or rising ranges such as \"128-255\"; 0 is success";
                Err(de::Error::invalid_value(de::Unexpected::Str(&text), &expected))
            }
        }
    }
}

inline_schema!([] ExitCodes, |_| json_schema!({
    "type": ["integer", "string"], "minimum": 1, "maximum": 255, "pattern": r"^\s*[0-9]+\s*(-\s*[0-9]+\s*)?$",
}));

/// The size of `/dev/shm`, or whether there is one.
#[derive(Clone, Copy, Debug)]
pub enum SharedMemory {
    Off,
    Unlimited,
    Size(Quantity),
}

impl<'de> Deserialize<'de> for SharedMemory {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Unit::Quantity.read(deserializer, SizeOrSwitch)
    }
}

struct SizeOrSwitch;

impl Visitor<'_> for SizeOrSwitch {
    type Value = SharedMemory;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a number or a boolean")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<SharedMemory, E> {
        match text.parse() {
            Ok(is_on) => self.visit_bool(is_on),
            Err(_) => text.parse().map(SharedMemory::Size).map_err(E::custom),
        }
    }

    fn visit_bool<E>(self, is_on: bool) -> Result<SharedMemory, E> {
        Ok(if is_on { SharedMemory::Unlimited } else { SharedMemory::Off })
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<SharedMemory, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<SharedMemory, E> {
        self.visit_str(&number.to_string())
    }
}

inline_schema!([] SharedMemory, |generator| generator.subschema_for::<Either<Quantity, bool>>());

/// A number, or text that stands in for one: a port's name, or a percentage.
#[derive(Clone, Debug)]
pub enum NumberOrText {
    Number(i32),
    Text(String),
}

impl<'de> Deserialize<'de> for NumberOrText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // The name that k8s-openapi gives its own such type, so that both get the same help.
        let expected = "IntOrString";
        let text = match Value::deserialize(deserializer)? {
            Value::Integer(number) => number.to_string(),
            Value::Text(text) => text.trim().to_owned(),
            _ => {
                return Err(de::Error::invalid_type(de::Unexpected::Other(""), &expected));
            }
        };
        Ok(text.parse().map_or(Self::Text(text), Self::Number))
    }
}

inline_schema!([] NumberOrText, |_| json_schema!({ "type": ["integer", "string"] }));

#[derive(Clone, Debug)]
pub struct Anything;

impl<'de> Deserialize<'de> for Anything {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        de::IgnoredAny::deserialize(deserializer).map(|_| Self)
    }
}

inline_schema!([] Anything, |_| json_schema!({}));

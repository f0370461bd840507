//! Values that are parsed once and valid afterwards.

mod duration;
mod quantity;
mod topology;
mod version;

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, Deserializer, Unexpected, Visitor};

pub use duration::Duration;
pub use quantity::{Quantity, Rounding};
pub use topology::Topology;
pub use version::Version;

use crate::base::wording::Invalid;

/// Which parser a value is meant for. A serde error holds only text, which loses the help and the fix. So a value names
/// its unit to the deserializer, which after an error gets the whole [`Invalid`] from [`Unit::refusal`].
#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Duration,
    Quantity,
    Topology,
    Version,
}

impl Unit {
    const fn name(self) -> &'static str {
        match self {
            Self::Duration => "$duration",
            Self::Quantity => "$quantity",
            Self::Topology => "$topology",
            Self::Version => "$version",
        }
    }

    /// The unit that gave this name to `deserialize_newtype_struct`.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Duration, Self::Quantity, Self::Topology, Self::Version].into_iter().find(|unit| unit.name() == name)
    }

    pub fn refusal(self, text: &str) -> Option<Invalid> {
        match self {
            Self::Duration => text.parse::<Duration>().err(),
            Self::Quantity => text.parse::<Quantity>().err(),
            Self::Topology => text.parse::<Topology>().err(),
            Self::Version => text.parse::<Version>().err(),
        }
    }

    /// Reads a value of this unit. `expected` describes one, for a value of the wrong type.
    fn parse<'de, T, D>(self, from: D, expected: &'static str) -> Result<T, D::Error>
    where
        T: FromStr<Err = Invalid>,
        D: Deserializer<'de>,
    {
        self.read(from, Parser { unit: self, expected, parsed: PhantomData })
    }

    /// Announces this unit, and then reads any value with `visitor`.
    pub fn read<'de, D: Deserializer<'de>, V: Visitor<'de>>(self, from: D, visitor: V) -> Result<V::Value, D::Error> {
        struct Announced<V>(V);

        impl<'de, V: Visitor<'de>> Visitor<'de> for Announced<V> {
            type Value = V::Value;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.expecting(f)
            }

            fn visit_newtype_struct<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
                value.deserialize_any(self.0)
            }
        }

        from.deserialize_newtype_struct(self.name(), Announced(visitor))
    }
}

/// Parses text, or a number of a kind that the unit allows.
struct Parser<T> {
    unit: Unit,
    expected: &'static str,
    parsed: PhantomData<T>,
}

impl<T: FromStr<Err = Invalid>> Parser<T> {
    fn whole<E: de::Error>(self, digits: &str, found: Unexpected) -> Result<T, E> {
        match self.unit {
            Unit::Duration | Unit::Quantity => self.visit_str(digits),
            Unit::Topology | Unit::Version => Err(E::invalid_type(found, &self)),
        }
    }
}

impl<T: FromStr<Err = Invalid>> Visitor<'_> for Parser<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.whole(&number.to_string(), Unexpected::Signed(number))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.whole(&number.to_string(), Unexpected::Unsigned(number))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        match self.unit {
            Unit::Quantity => self.visit_str(&number.to_string()),
            Unit::Version => Err(E::custom(Version::as_number())),
            Unit::Duration | Unit::Topology => Err(E::invalid_type(Unexpected::Float(number), &self)),
        }
    }
}

/// Implements `JsonSchema` for a type whose schema is written out in place wherever it is used.
macro_rules! inline_schema {
    ([$($generics:tt)*] $type:ty, |$generator:pat_param| $schema:expr) => {
        impl<$($generics)*> schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                $schema
            }
        }
    };
}
pub(crate) use inline_schema;

/// Digits alone, without the sign that `str::parse` lets through.
pub fn whole_number(text: &str) -> Option<u32> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) { text.parse().ok() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Editors judge by the schema and pwc by the parser; sizes aside, they must agree.
    #[test]
    fn schemas_and_parsers_agree() {
        fn check<T: schemars::JsonSchema + serde::de::DeserializeOwned>(alphabet: &[&str]) {
            let schema = schemars::schema_for!(T).to_value();
            let validator = jsonschema::validator_for(&schema).unwrap();
            let mut random = fastrand::Rng::with_seed(1);
            let texts = (0..3000).map(|_| {
                let pieces = 0..random.usize(..6);
                pieces.map(|_| *random.choice(alphabet).unwrap()).collect::<String>().into()
            });
            let others = serde_json::json!([0, 8, -1, 0.5, -0.5, true, [], {}]);
            for value in texts.chain(others.as_array().unwrap().iter().cloned()) {
                let parsed = serde_json::from_value::<T>(value.clone()).map_err(|e| e.to_string());
                if !parsed.as_ref().is_err_and(|error| error.contains(" too ")) {
                    assert_eq!(parsed.is_ok(), validator.is_valid(&value), "{value}");
                }
            }
        }
        check::<Quantity>(&["1", "0", ".", "+", "-", "e", "E", "Gi", "m", "K", "k", "i", " "]);
        check::<Duration>(&["1", "0", "30", "d", "h", "H", "m", "s", ".", " "]);
        check::<Topology>(&["4", "0", "2x", "x", "X", "+", " "]);
        check::<Version>(&["1", "0.", ".", "v", "19", "-gke", "+", " "]);
    }
}

//! Typed objects to trees.

use compact_str::CompactString;
use serde::ser::{self, Error as _, Impossible, Serialize};
use serde_json::{Error, Result};

use super::{Map, Value};

/// For Kubernetes' types, none of which holds bytes, a tuple, an array of fixed length, a key that is not text, or an
/// enum's variant with data. Any of those fails the tests, and in a release makes the whole result null.
pub fn to_value(value: &(impl Serialize + ?Sized)) -> Value {
    let built = value.serialize(Builder);
    debug_assert!(built.is_ok(), "{built:?}");
    built.unwrap_or_default()
}

struct Builder;

fn unsupported<T>() -> Result<T> {
    Err(Error::custom("no Kubernetes type has this form"))
}

macro_rules! scalars {
    ($($method:ident($type:ty as $wide:ty),)*) => {
        $(fn $method(self, value: $type) -> Result<Value> {
            Ok(<$wide>::from(value).into())
        })*
    };
}

impl ser::Serializer for Builder {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Items;
    type SerializeMap = Fields;
    type SerializeStruct = Fields;
    type SerializeTuple = Impossible<Value, Error>;
    type SerializeTupleStruct = Impossible<Value, Error>;
    type SerializeTupleVariant = Impossible<Value, Error>;
    type SerializeStructVariant = Impossible<Value, Error>;

    scalars! {
        serialize_bool(bool as bool),
        serialize_i8(i8 as i64),
        serialize_i16(i16 as i64),
        serialize_i32(i32 as i64),
        serialize_i64(i64 as i64),
        serialize_u8(u8 as u64),
        serialize_u16(u16 as u64),
        serialize_u32(u32 as u64),
        serialize_u64(u64 as u64),
        serialize_f32(f32 as f64),
        serialize_f64(f64 as f64),
        serialize_char(char as String),
        serialize_str(&str as &str),
    }

    fn serialize_unit(self) -> Result<Value> {
        Ok(Value::Null)
    }

    fn serialize_none(self) -> Result<Value> {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &str) -> Result<Value> {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Value> {
        Ok(variant.into())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Value> {
        value.serialize(self)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Items> {
        Ok(Items(Vec::with_capacity(length.unwrap_or(0))))
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Fields> {
        Ok(Fields { fields: Map::with_capacity(length.unwrap_or(0)), key: CompactString::default() })
    }

    fn serialize_struct(self, _: &str, length: usize) -> Result<Fields> {
        self.serialize_map(Some(length))
    }

    fn serialize_bytes(self, _: &[u8]) -> Result<Value> {
        unsupported()
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, _: &str, _: &T) -> Result<Value> {
        unsupported()
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeTuple> {
        unsupported()
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self::SerializeTupleStruct> {
        unsupported()
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Self::SerializeTupleVariant> {
        unsupported()
    }

    fn serialize_struct_variant(self, _: &str, _: u32, _: &str, _: usize) -> Result<Self::SerializeStructVariant> {
        unsupported()
    }
}

struct Items(Vec<Value>);

impl ser::SerializeSeq for Items {
    type Ok = Value;
    type Error = Error;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<()> {
        item.serialize(Builder).map(|item| self.0.push(item))
    }

    fn end(self) -> Result<Value> {
        Ok(Value::Array(self.0))
    }
}

struct Fields {
    fields: Map,
    /// The key whose value comes next.
    key: CompactString,
}

impl ser::SerializeMap for Fields {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        let Value::String(key) = key.serialize(Builder)? else { return unsupported() };
        self.key = key;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.fields.insert(std::mem::take(&mut self.key), value.serialize(Builder)?);
        Ok(())
    }

    fn end(self) -> Result<Value> {
        Ok(Value::Object(self.fields))
    }
}

impl ser::SerializeStruct for Fields {
    type Ok = Value;
    type Error = Error;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<()> {
        self.fields.insert(key.into(), value.serialize(Builder)?);
        Ok(())
    }

    fn end(self) -> Result<Value> {
        Ok(Value::Object(self.fields))
    }
}

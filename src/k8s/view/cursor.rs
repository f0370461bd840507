//! A cursor that moves through an object and its origins together.

use crate::base::json::Value;
use crate::base::source::Span;
use crate::base::units::Quantity;
use crate::k8s::{Kind, Object, Origins, item_name, items, text};

/// A field of an object, and the text to blame for it. An absent field has a cursor too, whose value is null.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub value: &'a Value,
    /// The field's name; for a list's item, the list's.
    pub name: &'a str,
    /// The name of the field that holds this one.
    pub parent: &'a str,
    /// The nearest recorded origin.
    pub span: Span,
    origins: Option<&'a Origins>,
}

impl<'a> Cursor<'a> {
    /// The whole object, which goes by the name of its kind.
    pub fn root(object: &'a Object) -> Self {
        Self {
            value: &object.value,
            name: object.kind(),
            parent: "",
            span: object.origins.span.unwrap_or_default(),
            origins: Some(&object.origins),
        }
    }

    /// An object whose origins are unknown, such as one read from a cluster.
    pub fn of(object: &'a Value) -> Self {
        Self { value: object, name: text(&object["kind"]), parent: "", span: Span::default(), origins: None }
    }

    /// The kind of this whole object, if it is one that pwc emits.
    pub fn kind(self) -> Option<Kind> {
        Kind::of(self.value)
    }

    // Hundreds of rules call this, and a copy in each would crowd the cache.
    #[inline(never)]
    pub fn get(self, name: &'a str) -> Self {
        self.field(name, &self.value[name])
    }

    /// Like [`Self::get`], and quicker where the field is mostly absent, since it then follows no origins.
    #[inline(never)]
    pub fn get_if_set(self, name: &'a str) -> Option<Self> {
        let value = &self.value[name];
        Self { value, ..self }.is_set().then(|| self.field(name, value))
    }

    pub fn at(self, path: &[&'a str]) -> Self {
        path.iter().fold(self, |node, field| node.get(field))
    }

    fn field(self, name: &'a str, value: &'a Value) -> Self {
        // Below a field that a patch removed, the removal is the cause.
        let origins = if self.exists() { self.origins.and_then(|origins| origins.child(name)) } else { None };
        // In `[sidecars.NAME]` and the like, the key is the name.
        let inherited = if name == "name" { self.key() } else { self.span };
        Self {
            value,
            name,
            parent: self.name,
            span: origins.and_then(|origins| origins.span).unwrap_or(inherited),
            origins,
        }
    }

    /// The fields of a table.
    pub fn entries(self) -> impl Iterator<Item = Self> {
        let entries = self.value.as_object().into_iter().flatten();
        entries.map(move |(name, value)| self.field(name, value))
    }

    /// The items of a list.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let items = items(self.value).iter().enumerate();
        items.map(move |(index, value)| {
            let origins = self.origins.filter(|origins| origins.has_children());
            let origins = origins.and_then(|origins| origins.child(&item_name(self.name, value, index)));
            let span = origins.and_then(|origins| origins.span).unwrap_or(self.span);
            Self { value, span, origins, ..self }
        })
    }

    /// The item of a list that has this `name` field.
    pub fn named(self, name: &str) -> Option<Self> {
        self.items().find(|item| item.value["name"] == name)
    }

    /// The `name` field of each item.
    pub fn names(self) -> impl Iterator<Item = &'a str> + Clone {
        let items = items(self.value).iter();
        items.filter_map(|item| item["name"].as_str())
    }

    /// Visits this table and every table below it, parents first.
    pub fn walk(self, visit: &mut impl FnMut(Self)) {
        match self.value {
            Value::Array(_) => self.items().for_each(|item| item.walk(visit)),
            Value::Object(fields) => {
                visit(self);
                for (name, value) in fields {
                    if value.is_object() || value[0].is_object() {
                        self.field(name, value).walk(visit);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn exists(self) -> bool {
        !self.value.is_null()
    }

    /// Whether Kubernetes sees a value here. To it, empty text and an empty list are the same as none.
    pub fn is_set(self) -> bool {
        match self.value {
            Value::Null => false,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            _ => true,
        }
    }

    /// The text, which is empty for anything else.
    pub fn text(self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    pub fn text_or(self, default: &'a str) -> &'a str {
        if self.text().is_empty() { default } else { self.text() }
    }

    pub fn int(self) -> Option<i64> {
        self.value.as_i64()
    }

    pub fn is_true(self) -> bool {
        self.value == true
    }

    pub fn quantity(self) -> Option<Quantity> {
        match self.value {
            Value::String(text) => text.parse().ok(),
            Value::Number(number) => number.to_string().parse().ok(),
            _ => None,
        }
    }

    /// The number of items in a list.
    pub fn count(self) -> usize {
        self.value.as_array().map_or(0, Vec::len)
    }

    /// Where the user chose this field's name; otherwise its origin.
    pub fn key(self) -> Span {
        self.origins.and_then(|origins| origins.key).unwrap_or(self.span)
    }

    /// Whether the user chose the name of this field or item, rather than pwc.
    pub fn is_named_by_user(self) -> bool {
        self.origins.is_some_and(|origins| origins.key.is_some())
    }

    /// Whether a patch replaced or removed the value that pwc gave this field.
    pub fn is_replaced(self) -> bool {
        !self.earlier().is_nowhere()
    }

    /// The origin of an item of the same name, or of the value that a patch replaced.
    pub fn earlier(self) -> Span {
        self.origins.and_then(|origins| origins.earlier).unwrap_or_default()
    }
}

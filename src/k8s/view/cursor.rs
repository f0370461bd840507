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
    /// The span of the nearest of the `origins` on the way here that has one.
    blamed: Span,
    origins: Option<&'a Origins>,
    /// Whether `blamed` and `origins` are still the parent's. Most fields are only read, so only a table or a list
    /// finds its own at once.
    is_behind: bool,
}

impl<'a> Cursor<'a> {
    /// The whole object, which goes by the name of its kind.
    pub fn root(object: &'a Object) -> Self {
        Self {
            value: &object.value,
            name: object.kind(),
            parent: "",
            blamed: object.origins.span.unwrap_or_default(),
            origins: Some(&object.origins),
            is_behind: false,
        }
    }

    /// An object whose origins are unknown, such as one read from a cluster.
    pub fn of(object: &'a Value) -> Self {
        let name = text(&object["kind"]);
        Self { value: object, name, parent: "", blamed: Span::default(), origins: None, is_behind: false }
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

    pub fn get_if_set(self, name: &'a str) -> Option<Self> {
        Some(self.get(name)).filter(|field| field.is_set())
    }

    pub fn at(self, path: &[&'a str]) -> Self {
        path.iter().fold(self, |node, field| node.get(field))
    }

    fn field(self, name: &'a str, value: &'a Value) -> Self {
        let parent = self.caught_up();
        let field = Self {
            value,
            name,
            parent: self.name,
            // In `[sidecars.NAME]` and the like, the key is the name.
            blamed: if name == "name" { parent.key() } else { parent.blamed },
            // Below a field that a patch removed, the removal is the cause.
            origins: parent.origins.filter(|_| self.exists()),
            is_behind: true,
        };
        if value.is_object() || value.is_array() { field.caught_up() } else { field }
    }

    fn caught_up(self) -> Self {
        if self.is_behind { self.with_origins_at(self.name) } else { self }
    }

    /// Moves the origins one step down.
    fn with_origins_at(self, step: &str) -> Self {
        let origins = self.origins.and_then(|origins| origins.child(step));
        let blamed = origins.and_then(|origins| origins.span).unwrap_or(self.blamed);
        Self { blamed, origins, is_behind: false, ..self }
    }

    /// The fields of a table.
    pub fn entries(self) -> impl Iterator<Item = Self> {
        let entries = self.value.as_object().into_iter().flatten();
        entries.map(move |(name, value)| self.field(name, value))
    }

    /// The items of a list, which is never behind.
    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let items = items(self.value).iter().enumerate();
        items.map(move |(index, value)| {
            if self.origins.is_some_and(Origins::has_children) {
                Self { value, ..self }.with_origins_at(&item_name(self.name, value, index))
            } else {
                Self { value, origins: None, ..self }
            }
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
        self.walk_changes(&Value::Null, visit);
    }

    /// Like [`Self::walk`], but may leave out a part that `before` has too, in the same place.
    pub fn walk_changes(self, before: &Value, visit: &mut impl FnMut(Self)) {
        // The names are only for speed: comparing at each step on the way to a pod would read it many times over.
        let is_wanted = |name: &str, value: &Value, before: &Value| {
            matches!(name, "spec" | "template" | "replicatedJobs" | "leaderWorkerTemplate") || value != before
        };
        match self.value {
            Value::Array(_) => {
                // A list that does not start with a table was never walked.
                let before = if before[0].is_object() { before } else { &Value::Null };
                for (index, item) in self.items().enumerate() {
                    if is_wanted(item.name, item.value, &before[index]) {
                        item.walk_changes(&before[index], visit);
                    }
                }
            }
            Value::Object(fields) => {
                visit(self);
                for (name, value) in fields {
                    if (value.is_object() || value[0].is_object()) && is_wanted(name, value, &before[name]) {
                        self.field(name, value).walk_changes(&before[name], visit);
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

    /// The text to blame: this field's origin, or else that of its nearest ancestor with one.
    pub fn span(self) -> Span {
        self.caught_up().blamed
    }

    /// Where the user chose this field's name; otherwise its origin.
    pub fn key(self) -> Span {
        let Self { blamed, origins, .. } = self.caught_up();
        origins.and_then(|origins| origins.key).unwrap_or(blamed)
    }

    /// Whether the user chose the name of this field or item, rather than pwc.
    pub fn is_named_by_user(self) -> bool {
        self.caught_up().origins.is_some_and(|origins| origins.key.is_some())
    }

    /// Whether a patch replaced or removed the value that pwc gave this field.
    pub fn is_replaced(self) -> bool {
        !self.earlier().is_nowhere()
    }

    /// The origin of an item of the same name, or of the value that a patch replaced.
    pub fn earlier(self) -> Span {
        self.caught_up().origins.and_then(|origins| origins.earlier).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::json::json;

    #[test]
    fn a_walk_of_changes_visits_only_the_way_to_them() {
        let object = |id| json!({ "same": { "inner": {} }, "list": [{ "id": 1 }, { "id": id, "same": {} }] });
        let (before, after, mut visited) = (object(2), object(3), Vec::new());
        Cursor::of(&after).walk_changes(&before, &mut |table| visited.push(table.value));
        assert_eq!(visited, [&after, &after["list"][1]]);
    }
}

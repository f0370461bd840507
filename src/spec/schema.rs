//! The spec's JSON Schema and its key reference, both generated from the types in `spec`. No build needs either.

mod reference;

use indexmap::IndexSet;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

pub use reference::{Key, Reference};

use crate::hardware;
use crate::spec::Spec;

/// Draft-07 and self-contained, for editors. No key is required, since any may come from a base.
pub fn editor_schema() -> Value {
    let mut schema = strict_schema();
    loosen(&mut schema);
    schema["title"] = "pwc spec".into();
    // tombi would otherwise refuse an inline table of several lines.
    schema["x-tombi-toml-version"] = "v1.1.0".into();
    schema["definitions"]["Accelerator"] = json!({ "anyOf": [{ "enum": accelerators() }, { "type": "string" }] });
    schema["definitions"]["Expression"] = json!({ "type": "string", "pattern": r"\$\{\{" });
    schema
}

/// Only suggestions: pwc takes many more spellings.
fn accelerators() -> IndexSet<String> {
    hardware::general_names().map(String::from).chain(hardware::catalogue().into_iter().map(|row| row.name)).collect()
}

/// The keys in their `snake_case` spelling, with their values' own types.
fn strict_schema() -> Value {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Spec>().to_value();
    tidy(&mut schema);
    schema
}

fn subschemas(schema: &mut Map<String, Value>) -> impl Iterator<Item = &mut Value> {
    schema.iter_mut().flat_map(|(keyword, value)| match (keyword.as_str(), value) {
        ("properties" | "definitions", Value::Object(named)) => named.values_mut().collect(),
        ("anyOf" | "oneOf" | "allOf", Value::Array(listed)) => listed.iter_mut().collect(),
        ("items" | "additionalProperties", single) => vec![single],
        _ => Vec::new(),
    })
}

/// TOML has no null, and no table takes keys besides its own.
fn tidy(schema: &mut Value) {
    let Value::Object(fields) = schema else {
        return;
    };
    subschemas(fields).for_each(tidy);
    for keyword in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(options)) = fields.get_mut(keyword) {
            options.retain(|option| !option.is_null() && option != "null" && option["type"] != "null");
        }
    }
    for keyword in ["anyOf", "allOf"] {
        if let Some([Value::Object(only)]) = fields.get(keyword).and_then(Value::as_array).map(Vec::as_slice) {
            let only = only.clone();
            fields.shift_remove(keyword);
            for (keyword, value) in only {
                fields.entry(keyword).or_insert(value);
            }
        }
    }
    if let Some([only]) = fields.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        fields.insert("type".to_owned(), only.clone());
    }
    if let Some(Value::String(description)) = fields.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    fields.retain(|keyword, _| !matches!(keyword.as_str(), "default" | "required" | "format"));
    if fields.contains_key("properties") {
        fields.insert("additionalProperties".to_owned(), false.into());
    }
}

/// Admits what pwc forgives: `-` for `_` in keys, a choice in any case, and an expression for any value.
fn loosen(schema: &mut Value) {
    let Value::Object(fields) = schema else {
        return;
    };
    subschemas(fields).for_each(loosen);
    if let Some(choices) = fields.shift_remove("enum") {
        fields.insert("anyOf".to_owned(), json!([{ "enum": choices }, { "pattern": any_spelling(&choices) }]));
    }
    if fields.is_empty() || fields.get("type").is_some_and(|kind| kind == "object") {
        // JSON Schema's default, but tombi assumes the opposite.
        fields.entry("additionalProperties").or_insert(true.into());
    }
    for keyword in ["items", "additionalProperties"] {
        if let Some(inner) = fields.get_mut(keyword) {
            or_expression(inner);
        }
    }
    let Some(Value::Object(properties)) = fields.get_mut("properties") else {
        return;
    };
    properties.values_mut().for_each(or_expression);
    if let Some(key) = properties.get_mut("accelerator") {
        *key = json!({ "anyOf": [{ "$ref": "#/definitions/Accelerator" }], "description": key["description"] });
    }
    let hyphenated = properties.iter().filter(|(key, _)| key.contains('_')).map(|(key, schema)| {
        let mut schema = schema.clone();
        if let Value::Object(fields) = &mut schema {
            fields.shift_remove("description");
        }
        (format!("^{}$", key.replace('_', "[-_]")), schema)
    });
    let hyphenated: Map<_, _> = hyphenated.collect();
    if !hyphenated.is_empty() {
        fields.insert("patternProperties".to_owned(), hyphenated.into());
    }
}

/// A pattern for what the reader takes as one of these choices: it ignores case, `-`, `_` and spaces at the ends.
fn any_spelling(choices: &Value) -> String {
    let letter = |c: char| format!("[{}{}][-_]*", c.to_ascii_lowercase(), c.to_ascii_uppercase());
    let word = |choice: &str| choice.replace(['-', '_'], "").chars().map(letter).collect::<String>();
    let words: Vec<_> = choices.as_array().into_iter().flatten().filter_map(Value::as_str).map(word).collect();
    format!(r"^\s*[-_]*({})\s*$", words.join("|"))
}

fn or_expression(schema: &mut Value) {
    let Value::Object(fields) = schema else {
        return;
    };
    let description = fields.shift_remove("description");
    let takes_any_text = fields.len() == 1 && fields.get("type").is_some_and(|kind| kind == "string");
    if !takes_any_text && !fields.is_empty() {
        *schema = json!({ "anyOf": [schema, { "$ref": "#/definitions/Expression" }] });
    }
    if let Some(description) = description {
        schema["description"] = description;
    }
}

#[cfg(test)]
mod tests;

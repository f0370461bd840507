//! A CRD's OpenAPI schema as JSON Schema, and its verdicts in pwc's words.

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use crate::base::diagnostic::{Sink, codes};
use crate::base::json;
use crate::base::wording::{list, quoted};
use crate::k8s::view::Cursor;
use crate::verify::report::Blame;

pub fn compile(schema: &json::Value) -> Option<Validator> {
    let mut schema = serde_json::to_value(schema).ok()?;
    adapt(&mut schema)?;
    let options = jsonschema::draft4::options().should_validate_formats(false);
    options.build(&schema).ok()
}

/// Fails on a reference, which no CRD may hold.
fn adapt(schema: &mut Value) -> Option<()> {
    let Value::Object(keywords) = schema else {
        return Some(());
    };
    if keywords.contains_key("$ref") || keywords.contains_key("$schema") {
        return None;
    }
    // The server fills in defaults before it looks for required fields.
    if let Some(Value::Array(mut required)) = keywords.get("required").cloned() {
        let properties = keywords.get("properties").unwrap_or(&Value::Null);
        required.retain(|name| properties[name.as_str().unwrap_or_default()].get("default").is_none());
        if required.is_empty() {
            keywords.shift_remove("required");
        } else {
            keywords.insert("required".into(), required.into());
        }
    }
    // JSON Schema has no form for Go's inline flags, as in the `(?i)` of Kueue's AdmissionCheck, so such a pattern is
    // left to the server.
    let has_flags = |pattern: &str| ["(?i", "(?m", "(?s", "(?U", "(?-"].iter().any(|flag| pattern.contains(flag));
    if keywords.get("pattern").and_then(Value::as_str).is_some_and(has_flags) {
        keywords.shift_remove("pattern");
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().try_for_each(adapt)?,
            ("allOf" | "anyOf" | "oneOf", Value::Array(choices)) => choices.iter_mut().try_for_each(adapt)?,
            ("items" | "additionalProperties" | "not", inner) => adapt(inner)?,
            _ => {}
        }
    }
    Some(())
}

pub fn check(object: Cursor, validator: &Validator, file: &str, sink: &mut Sink) {
    let instance = serde_json::to_value(object.value).unwrap_or_default();
    for error in validator.iter_errors(&instance) {
        let field = locate(object, error.instance_path().as_str());
        let message = format!("the cluster's {} CRD refuses `{}`: {}", object.name, field.name, reason(&error));
        field
            .report(sink, codes::CRD_MISMATCH, message)
            .help(format!("change the value, or upgrade the controller and the CRD in `{file}`"));
    }
}

/// The field at a JSON pointer.
fn locate<'a>(object: Cursor<'a>, pointer: &str) -> Cursor<'a> {
    pointer.split('/').skip(1).fold(object, |node, step| {
        let name = step.replace("~1", "/").replace("~0", "~");
        let item = || node.items().nth(step.parse().ok()?);
        node.entries().find(|field| field.name == name).or_else(item).unwrap_or(node)
    })
}

fn reason(error: &ValidationError) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let value = quoted(&plain(error.instance()));
    let items = error.instance().as_array().map_or(0, Vec::len);
    match error.kind() {
        Kind::Required { property } => format!("it needs {}", quoted(&plain(property))),
        Kind::Enum { options } => {
            format!("it takes {}, not {value}", list(options.as_array().into_iter().flatten().map(plain), "or"))
        }
        Kind::Minimum { limit } => format!("{value} is below the minimum, {limit}"),
        Kind::Maximum { limit } => format!("{value} is above the maximum, {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("{value} is not above {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("{value} is not below {limit}"),
        Kind::MinItems { limit } => format!("it has {items} entries, and the minimum is {limit}"),
        Kind::MaxItems { limit } => format!("it has {items} entries, and the limit is {limit}"),
        Kind::MinProperties { limit } => format!("it has too few keys, and the minimum is {limit}"),
        Kind::MaxProperties { limit } => format!("it has too many keys, and the limit is {limit}"),
        Kind::MinLength { limit } => format!("{value} is shorter than {limit} characters"),
        Kind::MaxLength { limit } => format!("{value} is longer than {limit} characters"),
        Kind::Pattern { pattern } => format!("{value} does not match {}", quoted(pattern)),
        Kind::Type { .. } => format!("{value} is not of the type that it takes"),
        _ => format!("{value} has none of the forms that it takes"),
    }
}

//! The fields that an API server would drop, because the CRD's schema lacks them.

use crate::base::diagnostic::{Sink, codes};
use crate::base::json::Value;
use crate::base::wording::quoted;
use crate::k8s::view::Cursor;
use crate::verify::report::Blame;

pub fn check(object: Cursor, schema: &Value, file: &str, sink: &mut Sink) {
    let mut dropped = Vec::new();
    collect(object, schema, true, &mut dropped);
    for field in dropped {
        let message = format!("the cluster would drop {}, which its {} CRD lacks", quoted(field.name), object.name);
        field
            .report(sink, codes::CRD_MISMATCH, message)
            .label(format!("becomes `{}.{}`", field.parent, field.name))
            .help(format!("upgrade the controller and the CRD in `{file}`, or do without this"));
    }
}

fn collect<'a>(node: Cursor<'a>, schema: &Value, is_resource: bool, dropped: &mut Vec<Cursor<'a>>) {
    let is_resource = is_resource || schema["x-kubernetes-embedded-resource"] == true;
    let keeps_all = schema["x-kubernetes-preserve-unknown-fields"] == true;
    if schema["items"].is_object() {
        node.items().for_each(|item| collect(item, &schema["items"], false, dropped));
    }
    for field in node.entries() {
        match (schema["properties"].get(field.name), &schema["additionalProperties"]) {
            _ if is_resource && matches!(field.name, "apiVersion" | "kind" | "metadata") => {}
            (Some(inner), _) | (None, inner @ Value::Object(_)) => collect(field, inner, false, dropped),
            (None, Value::Bool(true)) => {}
            (None, _) if keeps_all => {}
            (None, _) => dropped.push(field),
        }
    }
}

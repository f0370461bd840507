//! Numbers and booleans that stand where Kubernetes wants text. They become the text that was typed: `3.10`, not `3.1`.

use super::normalize::{Repairs, child_place, item_place};
use crate::base::json::Value;

/// Tables whose values must all be text.
const TEXT_TABLES: &[&str] = &["labels", "annotations", "nodeSelector", "volumeAttributes"];

/// `typed` is the same object with each scalar as it was spelled.
pub fn restore(object: &mut Value, typed: &Value, repairs: &mut Repairs) {
    visit(object, typed, "", "", repairs);
}

fn visit(value: &mut Value, typed: &Value, field: &str, place: &str, repairs: &mut Repairs) {
    let mut descend = |child: &mut Value, typed: &Value, field: &str, place: String, wants_text: bool| {
        if wants_text && (child.is_number() || child.is_boolean()) {
            *child = typed.as_str().map_or_else(|| child.to_string(), str::to_owned).into();
            repairs.unquoted.push(place);
        } else {
            visit(child, typed, field, &place, repairs);
        }
    };
    match value {
        Value::Array(list) => {
            for (index, item) in list.iter_mut().enumerate() {
                let place = item_place(place, field, item, index);
                descend(item, &typed[index], field, place, matches!(field, "args" | "command"));
            }
        }
        Value::Object(table) => {
            for (key, child) in table.iter_mut() {
                let is_value = key == "value" && matches!(field, "env" | "tolerations");
                descend(
                    child,
                    &typed[key],
                    key,
                    child_place(place, field, key),
                    is_value || TEXT_TABLES.contains(&field),
                );
            }
        }
        _ => {}
    }
}

//! Priorities, from PriorityClasses or WorkloadPriorityClasses.

use super::objects::Object;
use crate::base::json::{Value, json};
use crate::import::json::{has_only, put};

pub fn import<'a>(classes: impl Iterator<Item = &'a Object>) -> Value {
    let priority = |object: &Object| {
        let class = &object.whole;
        // The server leaves out a value of 0.
        let value = if class["value"].is_null() { 0.into() } else { class["value"].clone() };
        let mut keys = json!({ "value": value });
        put(&mut keys, &["default"], class["globalDefault"].clone());
        put(&mut keys, &["preempt"], (class["preemptionPolicy"] == "Never").then_some(false));
        put(&mut keys, &["description"], class["description"].clone());
        (object.name().to_owned(), if has_only(&keys, &["value"]) { value } else { keys })
    };
    classes.map(priority).collect()
}

//! One combination of a sweep's values.

use std::sync::Arc;

use serde_json::Value as Json;

use super::axis::Choice;
use crate::base::digest;
use crate::base::source::At;
use crate::document::Table;

#[derive(Clone)]
pub struct Run {
    /// Its `run_id` unless the spec has one, blamed on the key `sweep`.
    pub id: At<String>,
    choices: Arc<[Arc<Choice>]>,
}

impl Run {
    pub(super) fn new(id: At<String>, choices: Vec<Arc<Choice>>) -> Self {
        Self { id, choices: choices.into() }
    }

    pub(super) fn variables(&self) -> Table {
        self.choices.iter().map(|choice| (choice.axis.as_str().into(), choice.node.clone())).collect()
    }

    /// The values as a JSON object, in which each scalar is text.
    pub fn json(&self) -> String {
        Json::from_iter(self.choices.iter().map(|choice| (choice.axis.clone(), choice.spelling.clone()))).to_string()
    }

    /// The values for people, each under its dotted name within `vars`.
    pub fn values(&self) -> Vec<(String, String)> {
        let mut values = Vec::new();
        for choice in self.choices.iter() {
            flatten(choice.axis.clone(), &choice.spelling, &mut values);
        }
        values
    }
}

fn flatten(name: String, value: &Json, values: &mut Vec<(String, String)>) {
    match value {
        Json::Object(table) => table.iter().for_each(|(key, value)| flatten(format!("{name}.{key}"), value, values)),
        Json::String(text) => values.push((name, text.clone())),
        list => values.push((name, list.to_string())),
    }
}

/// Hexadecimal digits that depend on these values alone, and not on the order of the axes.
pub fn digest(choices: &[Arc<Choice>]) -> String {
    let mut parts: Vec<&str> = choices.iter().map(|choice| choice.digest.as_str()).collect();
    parts.sort_unstable();
    digest::hex(parts.concat(), 16)
}

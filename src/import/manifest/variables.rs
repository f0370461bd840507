//! A container's variables, read as the kubelet reads them: in order, each seeing only those before it.
//!
//! A spec has one value for each name, and sorts them so that references resolve. The functions here rewrite the
//! manifest so that the two readings agree, and leave to `patch` what they cannot.

use std::collections::{HashMap, HashSet};

use super::command::{can_be_spelled, unescape};
use super::xla_flags;
use crate::base::json::{Value, json};
use crate::import::json::{by_name, entries, has_only, items, items_mut, name, put, text};
use crate::ir::LIBTPU_FLAGS_VARIABLE;
use crate::k8s::view::{self, Token};

/// Leaves one definition of each name, and returns the names that had several. What referred to an earlier definition
/// gets its text, or else a copy of it under a new name.
pub fn merge_repeats(container: &mut Value) -> Vec<String> {
    const LONGEST_PASTED: usize = 128;
    let variables = items(&container["env"]);
    let last: HashMap<&str, usize> = variables.iter().enumerate().map(|(index, it)| (name(it), index)).collect();
    if last.len() == variables.len() {
        return Vec::new();
    }
    let (mut merged, mut repeated) = (Vec::new(), Vec::new());
    let (mut stand_ins, mut copies) = (HashMap::<&str, String>::new(), HashSet::new());
    for (index, original) in variables.iter().enumerate() {
        let (mut variable, called) = (original.clone(), name(original));
        if let Some(Value::String(value)) = variable.get_mut("value") {
            *value = replace_references(value, |name| stand_ins.get(name).cloned()).into();
        }
        if last[called] == index {
            stand_ins.remove(called);
            merged.push(variable);
            continue;
        }
        repeated.push(called.to_owned());
        match variable["value"].as_str() {
            Some(plain) if !plain.contains('$') && plain.len() <= LONGEST_PASTED => {
                stand_ins.insert(called, plain.to_owned());
            }
            _ => {
                let mut copy = format!("{called}_{}", index + 1);
                while last.contains_key(copy.as_str()) {
                    copy.push('_');
                }
                stand_ins.insert(called, format!("$({copy})"));
                put(&mut variable, &["name"], copy.as_str());
                copies.insert(copy);
                merged.push(variable);
            }
        }
    }
    for used in merged.iter().flat_map(|variable| view::references(text(&variable["value"]))) {
        copies.remove(used);
    }
    merged.retain(|variable| !copies.contains(name(variable)));
    put(container, &["env"], merged);
    repeated
}

/// Escapes the references to later variables, which arrive as text today and would resolve in the spec. With `envFrom`
/// any name may resolve, so all stay.
pub fn escape_forward_references(container: &mut Value) {
    if !container["envFrom"].is_null() {
        return;
    }
    let mut later: HashSet<String> = items(&container["env"]).iter().map(|it| name(it).to_owned()).collect();
    for variable in items_mut(container, "env") {
        if let Some(Value::String(text)) = variable.get_mut("value") {
            *text = replace_references(text, |name| later.contains(name).then(|| format!("$$({name})"))).into();
        }
        later.remove(name(variable));
    }
}

/// The variables that a container refers to without defining them, and that pwc defines.
pub fn newly_defined<'a>(wanted: &'a Value, built: &Value) -> Vec<&'a str> {
    let (own, ours) = (by_name(&wanted["env"]), by_name(&built["env"]));
    let values = items(&wanted["env"]).iter().map(|variable| &variable["value"]);
    let texts = values.chain(items(&wanted["command"])).chain(items(&wanted["args"])).map(text);
    texts.flat_map(view::references).filter(|name| !own.contains_key(name) && ours.contains_key(name)).collect()
}

fn replace_references(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let pieces = view::tokens(text).map(|token| match token {
        Token::Text(plain) => plain.to_owned(),
        Token::EscapedDollar => "$$".to_owned(),
        Token::Reference(name) => replacement(name).unwrap_or_else(|| format!("$({name})")),
    });
    pieces.collect()
}

/// Gives each variable the spelling of its twin, where they mean the same.
pub fn align(wanted: &mut Value, built: &Value) {
    let meaning = |variable: &Value| {
        let value = value(variable)?;
        if name(variable) == LIBTPU_FLAGS_VARIABLE {
            return Some(value.as_str().and_then(xla_flags::meaning).unwrap_or(value));
        }
        // These controllers set each of their keys as both a label and an annotation.
        Some(match value["field"].as_str() {
            Some(field) if field.contains("['jobset.sigs.k8s.io/") || field.contains("['batch.kubernetes.io/") => {
                vec![field.replace("metadata.annotations", "metadata.labels")].into()
            }
            _ => value,
        })
    };
    let twins = by_name(&built["env"]);
    for variable in items_mut(wanted, "env") {
        if let Some(&twin) = twins.get(name(variable))
            && meaning(variable).is_some_and(|ours| Some(ours) == meaning(twin))
        {
            *variable = twin.clone();
        }
    }
}

/// Writes `env` for the variables that the built container lacks.
pub fn absorb(wanted: &Value, built: &Value, keys: &mut Value) {
    let (twins, mut later) = (by_name(&built["env"]), by_name(&wanted["env"]));
    // A patch appends its variables in their order. So it also takes each variable that has to follow one of them.
    let mut patched = HashSet::new();
    for variable in items(&wanted["env"]) {
        later.remove(name(variable));
        if twins.get(name(variable)) == Some(&variable) {
            continue;
        }
        let references: Vec<_> = view::references(text(&variable["value"])).collect();
        let needs_order = references.iter().any(|other| patched.contains(other) || later.contains_key(other));
        match value(variable) {
            Some(value) if !needs_order && !patched.contains(name(variable)) => {
                put(keys, &["env", name(variable)], value);
            }
            _ => {
                patched.insert(name(variable));
                patched.extend(references.into_iter().filter(|other| later.contains_key(other)));
            }
        }
    }
}

/// A variable as a spec writes it, if it can.
fn value(variable: &Value) -> Option<Value> {
    if let Some(text) = variable["value"].as_str() {
        return can_be_spelled(text).then(|| unescape(text).into());
    }
    let (kind, source) = entries(&variable["valueFrom"]).next()?;
    let mut keys = match kind.as_str() {
        _ if !has_only(source, &["fieldPath", "name", "key", "optional"]) => return None,
        "fieldRef" => json!({"field": source["fieldPath"]}),
        "secretKeyRef" => json!({"secret": source["name"], "key": source["key"]}),
        "configMapKeyRef" => json!({"config_map": source["name"], "key": source["key"]}),
        _ => return None,
    };
    put(&mut keys, &["optional"], source["optional"].clone());
    Some(keys)
}

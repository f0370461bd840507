//! `LIBTPU_INIT_ARGS` as the table `xla_flags`, where that means the same.

use std::collections::BTreeMap;

use super::pod_template::PodTemplate;
use crate::base::json::{Map, Value};
use crate::hardware::TPU_RESOURCE;
use crate::import::json::{items, put, take};
use crate::ir::LIBTPU_FLAGS_VARIABLE;
use crate::resolve::is_xla_name;

/// Moves the variable out of the keys of a group whose workers are `pod`.
pub fn tabulate(keys: &mut Value, pod: &PodTemplate) {
    let has_chips = |container: &Value| !container["resources"]["limits"][TPU_RESOURCE].is_null();
    let is_tpu = !keys["accelerator"].is_null() && pod.containers().any(has_chips);
    // The table reaches every host of the group, and no extra leader.
    let leader = &keys["leader"];
    let leader_differs = !leader["accelerator"].is_null()
        || !leader["env"][LIBTPU_FLAGS_VARIABLE].is_null()
        || items(&leader["unset"]).contains(&format!("env.{LIBTPU_FLAGS_VARIABLE}").into());
    let flags = keys["env"][LIBTPU_FLAGS_VARIABLE].as_str().and_then(parse);
    if let Some(flags) = flags
        && is_tpu
        && !leader_differs
    {
        take(keys, &["env", LIBTPU_FLAGS_VARIABLE]);
        put(keys, &["xla_flags"], flags);
    }
}

/// What the variable tells libtpu, whatever its order and spacing, if a table can say that.
pub fn meaning(text: &str) -> Option<Value> {
    Some(BTreeMap::from_iter(parse(text)?).into_iter().collect())
}

/// `None` unless every word is `--NAME=VALUE`, each name comes once, and nothing is filled in later.
fn parse(text: &str) -> Option<Map> {
    let mut flags = Map::new();
    // libtpu splits at spaces, and at no other blank.
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        let (name, value) = word.strip_prefix("--")?.split_once('=')?;
        let is_plain = is_xla_name(name) && !value.contains(|c: char| c.is_whitespace() || c == '$');
        if !is_plain || flags.insert(name.into(), typed(value).unwrap_or_else(|| value.into())).is_some() {
            return None;
        }
    }
    (!flags.is_empty()).then_some(flags)
}

/// A flag's value as a boolean or a whole number, if TOML would spell that the same.
pub fn typed(value: &str) -> Option<Value> {
    let typed: Value = serde_json::from_str(value).ok()?;
    ((typed.is_boolean() || typed.as_i64().is_some()) && typed.to_string().len() == value.len()).then_some(typed)
}

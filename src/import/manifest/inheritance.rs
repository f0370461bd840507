//! Uses inheritance to write each key once: shared keys move to the top level, and each pod overrides the rest.

use crate::base::json::{Value, json};
use crate::document::keys_of;
use crate::import::json::{entries, get, is_empty, items, push, put, take, text};
use crate::import::toml_writer::key_text;
use crate::spec::{ContainerKeys, HardwareKeys, PodKeys, WORKERS_ONLY};

/// Pod keys whose entries choose their pods with `on`, instead of being inherited.
const PLACED: [&str; 3] = ["sidecars", "init", "mounts"];

/// The units in which keys are inherited: a plain key, or one entry of a table.
fn units(keys: &Value) -> Vec<Vec<&str>> {
    let units = entries(keys).flat_map(|(key, value)| match value.as_object() {
        Some(table) if key != "place" => table.keys().map(|entry| vec![key.as_str(), entry]).collect(),
        _ => vec![vec![key.as_str()]],
    });
    units.collect()
}

/// Adds the units of `keys` to `spec`.
pub fn merge(spec: &mut Value, keys: &Value) {
    for path in units(keys) {
        put(spec, &path, get(keys, &path).clone());
    }
}

fn is_one_of(path: &[&str], keys: &[&str]) -> bool {
    path.first().is_some_and(|key| keys.contains(key))
}

/// Moves what all groups share out of them, and returns it. A lone group keeps only what it cannot inherit.
pub fn hoist(groups: &mut [Value]) -> Value {
    let mut shared = json!({});
    let Some((first, others)) = groups.split_first() else {
        return shared;
    };
    let is_common = |path: &[&str]| others.iter().all(|other| get(other, path) == get(first, path));
    let same_hardware = keys_of::<HardwareKeys>().iter().all(|key| is_common(&[key]));
    let can_move = |path: &[&str]| match path {
        ["depends_on", ..] => false,
        ["leader", ..] => is_common(&["leader"]) && others.is_empty(),
        ["args"] => is_common(&["command"]),
        _ => same_hardware || !is_one_of(path, keys_of::<HardwareKeys>()),
    };
    for path in units(first).into_iter().filter(|path| is_common(path) && can_move(path)) {
        put(&mut shared, &path, get(first, &path).clone());
    }
    for group in groups {
        remove_units(group, &shared);
    }
    shared
}

/// Removes the units of `keys` from `group`, a table at a time.
fn remove_units(group: &mut Value, keys: &Value) {
    for (key, value) in entries(keys) {
        if let (Some(shared), Some(Value::Object(own))) = (value.as_object(), group.get_mut(key)) {
            own.retain(|entry, _| !shared.contains_key(entry));
            if !own.is_empty() {
                continue;
            }
        }
        take(group, &[key]);
    }
}

/// The keys, with `unset`, that turn the inherited `parent` into `own`.
pub fn overrides(parent: &Value, own: &Value) -> Value {
    let mut table = json!({});
    let has_command = !own["command"].is_null() && own["command"] != parent["command"];
    for path in units(parent).into_iter().filter(|path| !(has_command && *path == ["args"])) {
        let (old, new) = (get(parent, &path), get(own, &path));
        let would_merge = old != new && old.is_object() && new.is_object() && !is_one_of(&path, &["env"]);
        if new.is_null() || would_merge {
            let dotted: Vec<_> = path.iter().map(|step| key_text(step)).collect();
            push(&mut table, &["unset"], dotted.join("."));
        }
    }
    for path in units(own) {
        if get(parent, &path) != get(own, &path) || (has_command && path == ["args"]) {
            put(&mut table, &path, get(own, &path).clone());
        }
    }
    table
}

/// The part of a pod's keys that describes its program and its pod, as opposed to its hosts.
pub fn program_and_pod(keys: &Value) -> Value {
    let is_inherited = |key: &str| {
        [keys_of::<ContainerKeys>(), keys_of::<PodKeys>(), &["container_name", "patch"]]
            .iter()
            .any(|it| it.contains(&key))
    };
    entries(keys).filter(|(key, _)| is_inherited(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// Under Pathways the top level holds the head's container and the workers' pod, and `[head]` the rest.
pub fn head_and_workers(head: &Value, workers: &Value, main: &[String]) -> Value {
    let (mut head, mut spec) = (head.clone(), workers.clone());
    for key in keys_of::<ContainerKeys>().iter().chain(&["container_name"]) {
        put(&mut spec, &[key], take(&mut head, &[key]));
    }
    put(&mut spec, &["patch", "container"], take(&mut head, &["patch", "container"]));

    for kind in ["sidecars", "init"] {
        for (name, helper) in entries(&workers[kind]) {
            let is_shared = head[kind][name] == *helper;
            put(&mut spec, &[kind, name, "on"], if is_shared { "all" } else { "worker" });
        }
        for (name, helper) in entries(&take(&mut head, &[kind])).filter(|(name, _)| workers[kind][name].is_null()) {
            put(&mut spec, &[kind, name], helper.clone());
        }
    }
    for (name, mount) in entries(&take(&mut head, &["mounts"])) {
        let (mut ours, mut theirs) = (mount.clone(), workers["mounts"][name].clone());
        let (on_head, on_workers) = (take(&mut ours, &["on"]), take(&mut theirs, &["on"]));
        if theirs.is_null() {
            put(&mut spec, &["mounts", name], mount.clone());
        } else if ours == theirs {
            let mut on = if on_head.is_null() { main.to_vec() } else { Vec::new() };
            for container in items(&on_head).iter().chain(items(&on_workers)).map(text) {
                if !on.iter().any(|it| it == container) {
                    on.push(container.to_owned());
                }
            }
            put(&mut spec, &["mounts", name, "on"], if on == ["head", "worker"] { json!("all") } else { json!(on) });
        }
    }

    let mut inherited = program_and_pod(workers);
    for key in PLACED.iter().chain(&WORKERS_ONLY) {
        take(&mut inherited, &[key]);
    }
    if inherited["shm"] == false && head["shm"].is_null() {
        take(&mut inherited, &["shm"]);
    }
    put(&mut spec, &["head"], Some(overrides(&inherited, &head)).filter(|table| !is_empty(table)));
    spec
}

//! Joins the keys of a draft into one spec, and compiles it.

use super::draft::SpecDraft;
use super::pod_template::{LEADER, WORKER};
use super::{inheritance, pathways, xla_flags};
use crate::base::json::Value;
use crate::compile::Compilation;
use crate::import::json::{entry, is_empty, name, put};
use crate::import::toml_writer::{self, Written, escape_expressions};
use crate::import::{compile_spec, own_name};

const MOST_ATTEMPTS: usize = 8;

/// The spec's text and its compilation. If the compiler refuses keys that a patch can replace, they are dropped and it
/// tries again. If no attempt compiles, this is the first one.
pub fn compile(draft: &mut SpecDraft) -> (String, Compilation) {
    let mut first = None;
    for _ in 0..MOST_ATTEMPTS {
        let written = write(draft);
        let compilation = compile_spec(&written.text);
        if !compilation.has_errors() {
            return (written.text, compilation);
        }
        let errors = compilation.diagnostics.iter().filter(|it| it.is_error());
        let refused = errors.filter_map(|error| replaceable_key(written.key_at(error.primary.span.range().start)?));
        let refused: Vec<_> = refused.collect();
        first.get_or_insert((written.text, compilation));
        if refused.is_empty() {
            break;
        }
        draft.refused.extend(refused);
    }
    first.unwrap_or_default()
}

/// The spec's text as the draft stands.
pub fn write(draft: &mut SpecDraft) -> Written {
    let mut spec = spec(draft);
    escape_expressions(&mut spec);
    let pods = draft.workloads.iter().flat_map(|workload| &workload.pods);
    draft.repeated_name = own_name::follow(&mut spec, pods.map(|pod| pod.wanted.name.as_str()).collect());
    toml_writer::write(&spec)
}

fn spec(draft: &SpecDraft) -> Value {
    let is_pathways = draft.is_pathways();
    let mut spec = draft.top.clone();
    let (mut names, mut groups) = (Vec::new(), Vec::new());
    let mut head = None;
    for workload in &draft.workloads {
        let is_lws = workload.is_lws();
        let mut workload_keys = workload.keys.clone();
        for (index, pod) in workload.pods.iter().enumerate() {
            let mut keys = pod.keys.clone();
            for companion in workload.companions.iter().filter(|it| it.pod == index) {
                if companion.table != "autoscale" || draft.has_container_keys {
                    let table = if is_lws || is_pathways { &mut workload_keys } else { &mut keys };
                    put(table, &[companion.table], companion.keys.clone());
                }
            }
            if is_pathways && index == 0 {
                head = Some(pod);
            } else if is_lws && pod.wanted.name == LEADER {
                let workers = workload.pods.last().map(|workers| inheritance::program_and_pod(&workers.keys));
                put(&mut workload_keys, &["leader"], inheritance::overrides(&workers.unwrap_or_default(), &keys));
            } else if is_lws && !is_pathways {
                // Each LWS is a group, so its own keys go in that group's table.
                inheritance::merge(&mut keys, &std::mem::take(&mut workload_keys));
                xla_flags::tabulate(&mut keys, &pod.wanted);
                let suffix = name(&workload.object["metadata"]).rsplit('-').next().unwrap_or(WORKER);
                names.push(if draft.workloads.len() > 1 { suffix } else { WORKER });
                groups.push(keys);
            } else {
                if !is_pathways {
                    xla_flags::tabulate(&mut keys, &pod.wanted);
                }
                names.push(if is_pathways { pathways::group_name(workload, index) } else { &pod.wanted.name });
                groups.push(keys);
            }
        }
        inheritance::merge(&mut spec, &workload_keys);
    }

    let mut shared = inheritance::hoist(&mut groups);
    if let Some(head) = head {
        shared = inheritance::head_and_workers(&head.keys, &shared, &head.main);
    }
    inheritance::merge(&mut spec, &shared);
    if names != [WORKER] {
        for (name, keys) in names.iter().zip(groups) {
            put(&mut spec, &["groups", name], keys);
        }
    }
    for (key, table) in draft.refused.iter().filter_map(|path| path.split_last()) {
        let table: Vec<_> = table.iter().map(String::as_str).collect();
        if let Some(table) = entry(&mut spec, &table).as_object_mut() {
            table.shift_remove(key.as_str());
        }
    }
    remove_empty(&mut spec);
    spec
}

/// Removes nulls and empty collections such as `env`. An empty `[groups.X]` or `[leader]` stays, since its presence
/// changes the pods.
fn remove_empty(table: &mut Value) {
    if let Some(table) = table.as_object_mut() {
        table.retain(|key, value| {
            if key != "patch" {
                remove_empty(value);
            }
            let is_collection = ["env", "resources", "ports", "mounts", "probes"].contains(&key.as_str());
            !(value.is_null() || (is_collection && is_empty(value)))
        });
    }
}

/// The key to drop for an error at `path`, such as `groups.a.env.X`. `None` if no patch could replace it.
fn replaceable_key(path: &[String]) -> Option<Vec<String>> {
    const IRREPLACEABLE: &[&str] = &[
        "name",
        "namespace",
        "target",
        "image",
        "accelerator",
        "chips_per_host",
        "slices",
        "nodes",
        "replicas",
        "networks",
        "container_name",
        "patch",
        "serve",
        "autoscale",
        "scratch",
        "mode",
        "service",
        "elastic_slices",
    ];
    const SECTIONS: &[&str] =
        &["leader", "head", "pathways", "rm", "proxy", "worker", "colocated_python", "debug", "lws"];
    const TABLES_OF_SECTIONS: &[&str] = &["groups", "sidecars", "init"];
    let mut length = 0;
    loop {
        match path.get(length)?.as_str() {
            key if IRREPLACEABLE.contains(&key) => return None,
            key if TABLES_OF_SECTIONS.contains(&key) => length += 2,
            key if SECTIONS.contains(&key) => length += 1,
            _ => return Some(path.iter().take(length + 2).cloned().collect()),
        }
    }
}

//! The rules on commands, run over every container that other people wrote.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

/// Every warning that they draw: the file, the rule, and why it is right. The verdicts are model-labelled.
const RIGHT: &[(&str, &str, &str)] = &[
    ("accel-offline-batch.yaml", "shell-variable/env", "`LD_LIBRARY_PATH` names itself, and loses the image's folders"),
    (
        "awsome-cosmos-dlc.yaml",
        "shell-variable/env",
        "five placeholders, which stay as text unless envsubst fills them",
    ),
    ("gpu-h100-mega-tcpxo.yaml", "lost-setting/nccl", BARE_PYTHON),
    ("gpu-h100-mega-tcpxo-no-tas.yaml", "lost-setting/nccl", BARE_PYTHON),
    ("storage-gcsfuse-gpu-h100-mega.yaml", "lost-setting/nccl", BARE_PYTHON),
    ("tunix-pathways.yaml", "shell-variable/argument", "four placeholders in `args`, as in `awsome-cosmos-dlc.yaml`"),
];
const BARE_PYTHON: &str = "it runs `python3 train.py` on TCPXO, and nothing sources the profile";

const CODES: [&str; 5] = ["broken-script", "no-shell", "shell-variable", "unreachable-server", "lost-setting"];

fn collect_containers<'a>(value: &'a Value, found: &mut Vec<&'a Value>) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        if key == "containers" || key == "initContainers" {
            found.extend(items(inner));
        }
        collect_containers(inner, found);
    }
    value.as_array().into_iter().flatten().for_each(|item| collect_containers(item, found));
}

/// JSON as a TOML value.
fn inline(value: &Value) -> String {
    match value {
        Value::Object(table) => {
            let entries = table.iter().filter(|(_, value)| !value.is_null());
            let entries = entries.map(|(key, value)| format!("{} = {}", json!(key), inline(value)));
            format!("{{ {} }}", Vec::from_iter(entries).join(", "))
        }
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        scalar => scalar.to_string(),
    }
}

/// A spec that runs what this container runs, even if its manifest cannot be imported.
fn spec_of(container: &Value) -> String {
    let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let variables =
        items(&container["env"]).iter().map(|it| (text(&it["name"]).to_owned(), json!(as_text(&it["value"]))));
    let mut patch = json!({ "workingDir": container["workingDir"], "lifecycle": container["lifecycle"] });
    for field in ["command", "args"] {
        patch[field] = items(&container[field]).iter().map(as_text).collect();
    }
    let variables = serde_json::Map::from_iter(variables).into_iter();
    patch["env"] = variables.map(|(name, value)| json!({ "name": name, "value": value })).collect();
    format!("name = 'a'\nimage = 'a:1'\npatch.container = {}", inline(&patch))
}

#[test]
#[ignore = "needs the reference data"]
fn every_warning_on_other_peoples_containers_is_right() {
    let (mut fired, mut seen, mut unread) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    let (mut count, mut imported) = (0, 0);
    for folder in ["peers/xpk", "peers/pathwaysutils", "peers/axlearn", "public", "manifests"] {
        for file in files(shared(folder), ".yaml") {
            let (name, manifest) = (file_name(&file).to_owned(), read(&file));
            let documents = serde_yaml::Deserializer::from_str(&manifest).map(serde::Deserialize::deserialize);
            let objects: Value = documents.map_while(Result::<Value, _>::ok).collect();
            let mut containers = Vec::new();
            collect_containers(&objects, &mut containers);
            if containers.is_empty() && manifest.contains("containers:") {
                unread.push(name.clone());
            }
            count += containers.len();
            let mut specs = Vec::from_iter(containers.into_iter().map(spec_of));
            // Probes, ports and networks are judged in a whole workload.
            let import = Scratch::new().pwc_with_stdin(&["import", "-"], &manifest);
            if import.code == 0 {
                imported += 1;
                specs.push(import.stdout);
            }
            for spec in specs.into_iter().filter(|spec| seen.insert(spec.clone())) {
                for found in diagnostics(&spec, &[]) {
                    assert!(!["syntax", "wrong-type"].contains(&found.code.as_str()), "{name}: {found:?}");
                    let rule = found.rule.unwrap_or_default();
                    if CODES.contains(&found.code.as_str()) || rule == "inherited-probes/workers" {
                        println!("{name}: {rule}: {}", found.message);
                        fired.insert((name.clone(), rule));
                    }
                }
            }
        }
    }
    println!("{count} containers, {imported} whole workloads; not YAML as they stand: {unread:?}");
    assert!(count > 300);
    assert_eq!(fired, RIGHT.iter().map(|(file, rule, _)| (file.to_string(), rule.to_string())).collect());
}

//! Imports every Kueue set-up that other people wrote, and holds the manual to the figures.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::*;

/// It covers cpu and memory in two resource groups, which Kueue refuses.
const INVALID: &str = "kueue-pathways-cpu-memory-limits.yaml";

/// For each set-up: a workload's keys, ending in one whose largest value follows. Worked out from the objects' quota.
#[rustfmt::skip]
const LARGEST: &[(&str, &str, u64)] = &[
    ("konflux-dev", "resources.cpu", 1000),
    ("kueue-concurrent-admission-setup", "resources.cpu", 16),
    ("kueue-docs-cohorts", "resources.cpu", 12),
    // 1 cpu of its own, and 300m from each of two other queues.
    ("kueue-kueueviz", "resources.cpu = '100m'; nodes", 16),
    ("kueue-multikueue-setup", "resources.cpu", 9),
    ("kueue-sample-dra-queues", "resources.'example.com/gpu'", 8),
    ("kueue-single-clusterqueue-setup", "resources.memory = '1Gi'; nodes", 36),
    // Its quota of pods.
    ("mlbatch-team", "resources.cpu = '10m'; nodes", 100),
    ("toolkit-a3-mega", "accelerator = 'a3-megagpu-8g'; gpu_network = 'none'; nodes", 4),
    ("AI-Hypercomputer-tpu7x-kueue", "accelerator = 'tpu7x-2x2x1'; slices", 32),
    ("GoogleCloudPlatform-cohort-team-a-kueue", "resources.cpu", 10),
    ("GoogleCloudPlatform-topology-aware-kueue", "accelerator = 'a2-megagpu-16g'; target = 'lws'; replicas", 625_000),
    ("GoogleCloudPlatform-tpu7x-dynamic-slicing-kueue", "accelerator = 'tpu7x-4x8x8'; slicing = 'super'; slices", 3906),
    ("GoogleCloudPlatform-train-and-serve-kueue", "accelerator = 'l4-1'; nodes", 6),
    ("ai-on-gke-flex-start-gpu-kueue", "resources.cpu", 1_000_000_000),
    ("ai-on-gke-reservation-then-flex-kueue", "resources.cpu", 1_000_000_000),
    ("kueue-cpu", "resources.cpu = 16; nodes", 8),
    ("kueue-gpu-b200-flex", "accelerator = 'b200-8'; gpu_network = 'none'; capacity = 'flex'; nodes", 2),
    ("kueue-gpu-gb200", "accelerator = 'gb200-4'; gpu_network = 'none'; placement_policy = 'p'; nodes", 2),
    ("kueue-gpu-h100-flex", "accelerator = 'h100-80gb-8'; gpu_network = 'none'; capacity = 'flex'; nodes", 2),
    ("kueue-gpu-h100-mega", "accelerator = 'h100-mega-80gb-8'; gpu_network = 'none'; nodes", 2),
    ("kueue-gpu-h100", "accelerator = 'h100-80gb-8'; gpu_network = 'none'; nodes", 2),
    ("kueue-gpu-h200", "accelerator = 'h200-141gb-8'; gpu_network = 'none'; nodes", 2),
    ("kueue-gpu-l4", "accelerator = 'l4-1'; nodes", 2),
    ("kueue-pathways", "accelerator = 'v6e-16'; pathways = { scratch = 'gs://b/s', version = 'jax-0.10.0' }; slices", 2),
    ("kueue-sub-slicing", "accelerator = 'v6e-16'; slicing = 'sub'; slices", 16),
    ("kueue-super-slicing", "accelerator = 'tpu7x-4x4x4'; slicing = 'super'; slices", 2),
    ("kueue-tpu-autoprovisioning", "accelerator = 'v6e-64'; slices", 4),
    ("kueue-tpu-cpu-memory-limits", "accelerator = 'v6e-16'; slices", 1),
    ("kueue-tpu-flex", "accelerator = 'v6e-16'; slices", 1),
    ("kueue-tpu", "accelerator = 'v6e-16'; slices", 2),
];

fn set_ups() -> Vec<PathBuf> {
    let of_xpk = files(shared("peers/xpk"), ".yaml").into_iter().filter(|path| file_name(path).starts_with("kueue-"));
    files(shared("queues"), ".yaml").into_iter().chain(files(shared("public"), "-kueue.yaml")).chain(of_xpk).collect()
}

#[test]
#[ignore = "needs the reference data"]
fn other_peoples_set_ups_import_rebuild_and_judge_workloads() {
    let (mut faults, mut valid, mut unpatched, mut unreachable) = (Vec::new(), 0, 0, 0);
    let set_ups = set_ups();
    for path in &set_ups {
        let (name, outcome) = (file_name(path), pwc(&["import", path.to_str().unwrap()]));
        if name == INVALID {
            assert!(outcome.code == 1 && outcome.stderr.contains("covers `cpu` twice"), "{}", outcome.stderr);
            continue;
        }
        let cluster = outcome.ok();
        valid += 1;
        unpatched += usize::from(!cluster.contains("patch."));

        let mut originals = parse_yaml(&read(path));
        originals.retain(|object| object["kind"].is_string());
        let (wanted, built) = (fields(&originals), fields(&build(cluster, &["--set", "cluster.managed=true"])));
        for field in wanted.keys().chain(built.keys()).filter(|field| wanted.get(*field) != built.get(*field)) {
            faults.push(format!("{name}: {field} is {:?}, and rebuilt {:?}", wanted.get(field), built.get(field)));
        }

        // A set-up without a LocalQueue is given one, as import's note asks.
        let local = all_of_kind(&originals, "LocalQueue").first().map(|it| (namespace_of(it), name_of(it)));
        let queue = name_of(all_of_kind(&originals, "ClusterQueue")[0]);
        let way_in = format!("cluster.queues.{queue}={{ namespaces = '*', local_queues = ['default/main'] }}");
        let args = if local.is_some() { vec![] } else { vec!["--set", &way_in] };
        unreachable += usize::from(local.is_none());
        let (namespace, local) = local.unwrap_or(("default", "main"));
        let (_, keys, most) = LARGEST.iter().find(|(stem, ..)| name == format!("{stem}.yaml")).unwrap();
        for (size, expected) in [(*most, &[][..]), (most + 1, &["over-quota"])] {
            let keys = keys.replace("; ", "\n");
            let spec = format!(
                "name = 'a'\nimage = 'a:1'\nnamespace = '{namespace}'\nqueue = '{local}'\n{keys} = {size}\n{cluster}"
            );
            let errors: Vec<_> = diagnostics(&spec, &args).into_iter().filter(Diagnostic::is_error).collect();
            if !errors.iter().map(|error| &error.code).eq(expected) {
                faults.push(format!("{name}: at {size}, expected {expected:?}, got {errors:#?}"));
            }
        }
    }
    assert_none(&faults);
    assert!(unpatched * 5 >= valid * 4);
    let manual = read(repo("docs/adopting.md"));
    for row in [
        format!("| Set-ups | {} |", set_ups.len()),
        format!("| Valid, and imported | {valid} |"),
        format!("| Rebuilt to the same objects | {valid} |"),
        format!("| Needing no `patch` | {unpatched} |"),
        format!("| Passing the largest workload that fits, and refusing the next size | {valid} |"),
        format!("{unreachable} set-ups have no LocalQueue"),
    ] {
        assert!(manual.contains(&row), "docs/adopting.md lacks `{row}`");
    }
}

/// Every value of these objects that is not a default, by its path. It shares no code with import's own comparison.
fn fields(objects: &[Value]) -> BTreeMap<String, String> {
    fn visit(path: &str, value: &Value, fields: &mut BTreeMap<String, String>) {
        let field = path.rsplit('.').next().unwrap();
        match value {
            Value::Object(table) => {
                if table.is_empty() && field == "namespaceSelector" {
                    fields.insert(path.into(), "all".into());
                }
                table.iter().for_each(|(key, inner)| visit(&format!("{path}.{key}"), inner, fields));
            }
            // One set-up lists its resources out of order.
            Value::Array(list) if field == "resources" => {
                list.iter().for_each(|item| visit(&format!("{path}.{}", text(&item["name"])), item, fields));
            }
            Value::Array(list) => {
                list.iter().enumerate().for_each(|(index, item)| visit(&format!("{path}.{index}"), item, fields));
            }
            _ if ["nominalQuota", "borrowingLimit", "lendingLimit", "weight"].contains(&field) => {
                fields.insert(path.into(), format!("{:.9e}", quantity(value).min(i64::MAX as f64)));
            }
            _ if DEFAULTS.contains(&format!("{field}={value}").replace('"', "").as_str()) => {}
            _ => drop(fields.insert(path.into(), value.to_string())),
        }
    }
    const DEFAULTS: [&str; 9] = [
        "withinClusterQueue=Never",
        "reclaimWithinCohort=Never",
        "policy=Never",
        "whenCanBorrow=MayStopSearch",
        "whenCanPreempt=TryNextFlavor",
        "queueingStrategy=BestEffortFIFO",
        "stopPolicy=None",
        "globalDefault=false",
        "preemptionPolicy=PreemptLowerPriority",
    ];
    let is_mixed = objects.iter().any(|object| object["apiVersion"] == super::V2);
    let mut fields = BTreeMap::new();
    for mut object in objects.iter().cloned() {
        if is_mixed {
            object["apiVersion"] = text(&object["apiVersion"]).replace("v1beta1", "v1beta2").into();
        }
        visit(&format!("{}/{}", text(&object["kind"]), name_of(&object)), &object, &mut fields);
    }
    fields
}

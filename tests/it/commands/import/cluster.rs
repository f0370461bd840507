//! `pwc import` of Kueue's objects.

mod corpus;
mod live;
mod multikueue;

use serde_json::{Value, json};

use crate::support::*;

const V2: &str = "kueue.x-k8s.io/v1beta2";
const NODE_POOL: &str = "cloud.google.com/gke-nodepool";

fn kueue(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": V2, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn flavor(name: &str, labels: Value) -> Value {
    kueue("ResourceFlavor", name, json!({ "nodeLabels": labels }))
}

/// A ClusterQueue for all namespaces, with so much of one resource in each flavor.
fn queue(name: &str, resource: &str, quotas: &[(&str, u32)]) -> Value {
    let flavor =
        |(name, amount): &(&str, u32)| json!({"name": name, "resources": [{"name": resource, "nominalQuota": amount}]});
    let group = json!({"coveredResources": [resource], "flavors": quotas.iter().map(flavor).collect::<Value>()});
    kueue("ClusterQueue", name, json!({"namespaceSelector": {}, "resourceGroups": [group]}))
}

fn local(namespace: &str, name: &str, queue: &str) -> Value {
    let mut local = kueue("LocalQueue", name, json!({ "clusterQueue": queue }));
    local["metadata"]["namespace"] = namespace.into();
    local
}

fn node(name: &str, labels: Value, allocatable: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels}, "status": {"allocatable": allocatable}})
}

fn namespace(name: &str, level: &str) -> Value {
    let labels = json!({ "pod-security.kubernetes.io/enforce": level });
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
}

fn import(objects: &[Value], args: &[&str]) -> Outcome {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    Scratch::new().pwc_with_stdin(&[&["import", "-"], args].concat(), list.to_string())
}

/// The `[cluster]` that an import printed.
#[track_caller]
fn cluster_of(outcome: &Outcome) -> Value {
    toml::from_str::<Value>(outcome.ok()).unwrap()["cluster"].take()
}

/// Once pwc manages it, the imported table builds objects that mean the same as these.
#[track_caller]
fn assert_rebuilds(objects: &[Value], outcome: &Outcome) {
    let original = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    let folder = Scratch::with(&[("old.json", &original), ("new.toml", &outcome.ok().replace("managed = false", ""))]);
    folder.pwc(&["diff", "old.json", "new.toml"]).ok();
}

fn plain() -> Vec<Value> {
    vec![flavor("any", json!({})), queue("shared", "cpu", &[("any", 9)]), local("team", "main", "shared")]
}

#[test]
fn a_plain_set_up_gives_a_short_table_and_no_note() {
    let outcome = import(&plain(), &[]);
    let expected = r#"[cluster]
managed = false
verbatim = true

[cluster.pools.any]

[cluster.queues.shared]
namespaces = "*"
local_queues = ["team/main"]
quota = { any = { resources = { cpu = 9 } } }
"#;
    assert_eq!((outcome.ok(), outcome.stderr.as_str()), (expected, ""));
}

#[test]
fn hardware_is_recognised_only_where_one_kind_would_do() {
    let tpu = |shape| json!({"cloud.google.com/gke-tpu-accelerator": "tpu-v6e-slice", "cloud.google.com/gke-tpu-topology": shape});
    let gpu = |kind| json!({ "cloud.google.com/gke-accelerator": kind });
    let spot = json!({"node.kubernetes.io/instance-type": "n2-standard-8", "cloud.google.com/gke-spot": "true"});
    for (labels, pool) in [
        (tpu("4x4"), json!({"accelerator": "v6e-16"})),
        (gpu("nvidia-h200-141gb"), json!({"accelerator": "a3-ultragpu-8g"})),
        (spot, json!({"accelerator": "n2-standard-8", "capacity": "spot"})),
        // One host or two; and from one GPU to eight.
        (tpu("2x4"), json!({"node_selector": tpu("2x4")})),
        (gpu("nvidia-l4"), json!({"node_selector": gpu("nvidia-l4")})),
        (gpu("nvidia-next"), json!({"node_selector": gpu("nvidia-next")})),
    ] {
        assert_eq!(cluster_of(&import(&[flavor("it", labels)], &[]))["pools"]["it"], pool);
    }
}

#[test]
fn nodes_give_sizes_where_they_are_alike() {
    let l4 =
        json!({"cloud.google.com/gke-accelerator": "nvidia-l4", "node.kubernetes.io/instance-type": "g2-standard-24"});
    let pool = |name: &str| json!({ NODE_POOL: name });
    let objects = [
        flavor("l4", json!({"cloud.google.com/gke-accelerator": "nvidia-l4"})),
        node("a", l4.clone(), json!({"cpu": "23900m", "memory": "90Gi", "nvidia.com/gpu": "2"})),
        node("b", l4, json!({"cpu": "23900m", "memory": "91Gi", "nvidia.com/gpu": "2"})),
        flavor("cpu", pool("cpu")),
        node("c", pool("cpu"), json!({"cpu": "8"})),
        flavor("mixed", pool("mixed")),
        node("d", pool("mixed"), json!({"cpu": "8"})),
        node("e", pool("mixed"), json!({"cpu": "16"})),
        flavor("empty", pool("empty")),
        flavor("any", json!({})),
        queue("main", "nvidia.com/gpu", &[("l4", 100)]),
        local("default", "main", "main"),
    ];
    let outcome = import(&objects, &[]);
    let expected = json!({
        "l4": {"accelerator": "g2-standard-24", "nodes": 2, "resources": {"cpu": "23900m", "memory": "91Gi"}},
        "cpu": {"accelerator": "cpu", "nodes": 1, "resources": {"cpu": 8}, "node_selector": pool("cpu")},
        "mixed": {"node_selector": pool("mixed")},
        "empty": {"node_selector": pool("empty")},
        "any": {},
    });
    assert_eq!(cluster_of(&outcome)["pools"], expected);
    assert!(outcome.stderr.contains("sized from the Nodes that exist now: `l4`, `cpu`;"), "{}", outcome.stderr);
    let job = |nodes| {
        format!("name = 'a'\nimage = 'a:1'\nqueue = 'main'\naccelerator = 'l4-2'\nnodes = {nodes}\n{}", outcome.stdout)
    };
    assert!(warnings(&job(2)).is_empty());
    assert_mentions(&refused(&job(3), &[]), &["needs 6 GPUs", "pool `l4` has 4"]);
}

#[test]
fn pod_security_is_what_all_the_queues_namespaces_enforce() {
    let level = |levels: &[(&str, &str)]| {
        let mut objects =
            [plain(), vec![local("lab", "main", "shared"), namespace("kube-system", "privileged")]].concat();
        objects.extend(levels.iter().map(|(name, level)| namespace(name, level)));
        let outcome = import(&objects, &[]);
        (cluster_of(&outcome)["pod_security"].take(), outcome.stderr.contains("enforce more: `team` (restricted)"))
    };
    assert_eq!(level(&[("team", "restricted"), ("lab", "restricted")]), (json!("restricted"), false));
    assert_eq!(level(&[("team", "restricted"), ("lab", "baseline")]), (json!("baseline"), true));
    assert_eq!(level(&[("team", "restricted")]), (Value::Null, true));
}

#[test]
fn what_no_key_says_is_patched_or_listed() {
    let mut objects = plain();
    let rules = json!([{"key": "team", "operator": "Exists"}]);
    objects[1]["spec"]["namespaceSelector"]["matchExpressions"] = rules.clone();
    objects[1]["spec"]["fromTheFuture"] = true.into();
    objects[1]["metadata"]["labels"] = json!({"app.kubernetes.io/managed-by": "Helm"});
    objects.push(json!({"apiVersion": V2, "kind": "WorkloadPriorityClass", "metadata": {"name": "a"}, "value": 1, "description": "${{ x }}"}));
    let outcome = import(&objects, &[]);
    let patch = &cluster_of(&outcome)["queues"]["shared"]["patch"];
    assert_eq!(*patch, json!({"object": {"spec": {"namespaceSelector": {"matchExpressions": rules}}}}));
    for words in
        ["dropped spec.fromTheFuture: true", "left out labels and annotations that mean nothing to Kueue, on 1 object"]
    {
        assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
    }
    let rebuilt = build(&outcome.stdout, &["--set", "cluster.managed=true"]);
    assert_eq!(only(&rebuilt, "WorkloadPriorityClass")["description"], "${{ x }}");
}

#[test]
fn pwcs_own_objects_import_and_rebuild_unchanged() {
    let objects = pwc_in(repo(""), &["build", "examples/cluster.pwc.toml", "--output-format", "json"]).objects();
    let outcome = import(&objects, &[]);
    assert_eq!(outcome.stderr, "");
    assert_rebuilds(&objects, &outcome);
}

#[test]
fn an_amount_keeps_its_unit_and_a_note_tells_of_any_change() {
    const MOST: &str = "9223372036854775807";
    for (written, imported, note) in [
        (json!("1000000000Gi"), "1000000000Gi", ""),
        (json!("1073741824G"), "1073741824G", ""),
        (json!(0.5), "500m", ""),
        (json!(MOST), MOST, ""),
        (json!("1000000000Ti"), MOST, "unlimited"),
        (json!("9999999999.5Ti"), MOST, "unlimited"),
        (json!("10E"), MOST, "unlimited"),
        (json!(1e19), MOST, "unlimited"),
        (json!("9".repeat(50)), MOST, "unlimited"),
        (json!("1500u"), "2m", "`1500u` becomes `2m`: pwc counts in thousandths"),
    ] {
        let mut objects = plain();
        objects[1] = queue("shared", "memory", &[("any", 0)]);
        objects[1]["spec"]["resourceGroups"][0]["flavors"][0]["resources"][0]["nominalQuota"] = written.clone();
        let outcome = import(&objects, &[]);
        assert_eq!(cluster_of(&outcome)["queues"]["shared"]["quota"]["any"]["resources"]["memory"], imported);
        assert_eq!(outcome.stderr.lines().count(), usize::from(!note.is_empty()), "{written}: {}", outcome.stderr);
        assert!(outcome.stderr.contains(note), "{written}: {}", outcome.stderr);
        assert_rebuilds(&objects, &outcome);
    }
    let mut objects = plain();
    objects[1]["spec"]["fairSharing"] = json!({"weight": "0.0001"});
    assert!(import(&objects, &[]).stderr.contains("`0.0001` becomes `1m`"));
}

#[test]
fn a_workload_wins_unless_a_cluster_is_asked_for() {
    let objects = [plain(), build("name = 'job'\nimage = 'a:1'", &[])].concat();
    assert!(import(&objects, &[]).ok().starts_with("name = \"job\""));
    let outcome = import(&objects, &["--as", "cluster"]);
    assert!(outcome.ok().starts_with("[cluster]") && outcome.stderr.contains("JobSet `job`"));
    assert!(import(&plain(), &["--as", "workload"]).stderr.contains("there is no JobSet"));
    assert!(import(&objects[3..], &["--as", "cluster"]).stderr.contains("there are no Kueue objects"));
    assert_eq!(import(&plain(), &["--context", "prod"]).code, 2);
}

#[test]
fn bad_input_gets_one_clear_message() {
    let with = |change: &dyn Fn(&mut Vec<Value>)| {
        let mut objects = plain();
        change(&mut objects);
        import(&objects, &[])
    };
    let cohort = |name, parent| kueue("Cohort", name, json!({ "parentName": parent }));
    let old = || json!("kueue.x-k8s.io/v1beta1");
    for (outcome, status, words) in [
        (with(&|all| drop(all.remove(0))), 0, "missing ResourceFlavor `any`"),
        (with(&|all| drop(all.remove(1))), 0, "missing ClusterQueue `shared`"),
        (with(&|all| drop(all.remove(2))), 0, "missing a LocalQueue for `shared`"),
        (
            with(&|all| all[0]["spec"] = json!({"nodeLabels": {"a": "b"}, "topologyName": "racks"})),
            0,
            "missing Topology `racks`",
        ),
        (
            with(&|all| all[1]["spec"]["admissionChecksStrategy"] = json!({"admissionChecks": [{"name": "x"}]})),
            0,
            "missing AdmissionCheck `x`",
        ),
        (with(&|all| all[2]["apiVersion"] = old()), 0, "in `v1beta1` and `v1beta2`"),
        (with(&|all| all[1]["spec"]["cohort"] = "lab".into()), 1, "mixes API versions"),
        (with(&|all| all[1]["apiVersion"] = "kueue.x-k8s.io/v9".into()), 1, "has `apiVersion`"),
        (with(&|all| all.extend([cohort("a", "b"), cohort("b", "a")])), 1, "is its own ancestor"),
        (with(&|all| all.push(queue("shared", "cpu", &[("any", 1)]))), 1, "given twice"),
        (with(&|all| all[1] = queue("shared", "cpu", &[("any", 1), ("any", 2)])), 1, "the flavor `any` twice"),
        (
            with(&|all| all[1]["spec"]["resourceGroups"][0]["coveredResources"][0] = "memory".into()),
            1,
            "other resources",
        ),
        (with(&|all| all[1]["spec"]["queueingStrategy"] = "Random".into()), 1, "ClusterQueue `shared` is not valid"),
        (with(&|all| all[1]["spec"] = "text".into()), 1, "ClusterQueue `shared` is not valid"),
        (with(&|all| all[1]["metadata"] = Value::Null), 1, "has no name"),
    ] {
        let is_message = |line: &&str| line.starts_with(['n', 'e', 'w']) && !line.contains("would not run as it is");
        let messages: Vec<&str> = outcome.stderr.lines().filter(is_message).collect();
        assert!(matches!(messages[..], [only] if only.contains(words)), "{words}: {}", outcome.stderr);
        assert_eq!((outcome.code, outcome.stdout.is_empty()), (status, status == 1), "{words}");
    }
}

#[test]
fn two_hundred_queues_with_quota_in_fifty_flavors_import_and_check() {
    let names: Vec<String> = (0..50).map(|index| format!("f{index}")).collect();
    let quotas: Vec<(&str, u32)> = names.iter().map(|name| (name.as_str(), 1)).collect();
    let mut objects: Vec<Value> = names.iter().map(|name| flavor(name, json!({ NODE_POOL: name }))).collect();
    for name in (0..200).map(|index| format!("q{index}")) {
        let mut queue = queue(&name, "cpu", &quotas);
        queue["spec"]["cohortName"] = "all".into();
        objects.extend([queue, local(&name, "main", &name)]);
    }
    let job =
        "extends = 'cluster.toml'\nname = 'a'\nimage = 'a:1'\nnamespace = 'q7'\nqueue = 'main'\nresources.cpu = 201";
    let folder = Scratch::with(&[("cluster.toml", import(&objects, &[]).ok()), ("job.toml", job)]);
    let found = folder.pwc(&["check", "job.toml", "--format", "json"]).diagnostics();
    assert_mentions(&found, &["needs 201 cpu; queue `q7` has 1 and can borrow 199"]);
}

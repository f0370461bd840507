//! `pwc diff`: changes by meaning, and what applying each would do.

use serde_json::{Value, json};

use crate::support::*;

const BASE: &str = "name = \"a\"\nimage = \"a:1\"\nnodes = 2\n";

fn diff(old: (&str, &str), new: (&str, &str)) -> String {
    let outcome = Scratch::with(&[old, new]).pwc(&["diff", old.0, new.0]);
    assert!(outcome.code <= 1 && !outcome.stdout.is_empty(), "{}", outcome.stderr);
    outcome.stdout
}

fn of_specs(old: &str, new: &str) -> String {
    diff(("old.pwc.toml", old), ("new.pwc.toml", new))
}

fn of_objects(old: &[Value], new: &[Value]) -> String {
    let list = |items| json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
    diff(("old.yaml", &list(old)), ("new.yaml", &list(new)))
}

#[test]
fn each_change_has_the_effect_that_the_cluster_gives_it() {
    let (lws, queued) = ("target = \"lws\"", "target = \"lws\"\nqueue = \"q\"");
    let waiting = "queue = \"q\"\npatch.jobset.spec.suspend = true";
    let class = "labels.\"kueue.x-k8s.io/priority-class\" = \"high\"";
    for (both, old, new, line) in [
        ("", "", "env.A = \"b\"", "containers[main].env[A] (recreate)"),
        ("", "max_restarts = 1", "max_restarts = 2", "spec.failurePolicy.maxRestarts (recreate)"),
        ("", "", "ttl = 60", "spec.ttlSecondsAfterFinished (in place)"),
        ("", "", "labels.team = \"x\"", "metadata.labels.team (in place)"),
        ("", "queue = \"p\"", "queue = \"q\"", "metadata.labels.\"kueue.x-k8s.io/queue-name\" (recreate)"),
        ("", "", "node_selector.k = \"v\"", "nodeSelector.k (recreate)"),
        ("patch.jobset.spec.suspend = true", "", "node_selector.k = \"v\"", "nodeSelector.k (in place)"),
        (waiting, "", "node_selector.k = \"v\"", "nodeSelector.k (recreate)"),
        (waiting, "", "pod_labels.k = \"v\"", "labels.k (recreate)"),
        (waiting, "", class, "priority-class\" (in place)"),
        (waiting, class, "", "priority-class\" (recreate)"),
        (&format!("{waiting}\npriority = \"low\""), "", class, "priority-class\" (recreate)"),
        (queued, "", class, "priority-class\" (recreate)"),
        (queued, class, "", "priority-class\" (recreate)"),
        (queued, class, &class.replace("high", "low"), "priority-class\" (in place)"),
        (lws, "priority = \"low\"", "priority = \"very-high\"", "priorityClassName (rolling)"),
        (queued, "priority = \"low\"", "priority = \"very-high\"", "priorityClassName (recreate)"),
        (queued, "", "patch.pod.resources.requests.cpu = \"1\"", "spec.resources.requests.cpu (recreate)"),
        (queued, "", "patch.container.resources.limits.cpu = \"2\"", "limits.cpu (recreate)"),
        (queued, "resources.cpu.request = 1", "resources.cpu = { request = 1, limit = 2 }", "limits.cpu (rolling)"),
        (queued, "", "place.required = \"example.com/rack\"", "podset-required-topology\" (recreate)"),
        (queued, "", "annotations.\"provreq.kueue.x-k8s.io/a\" = \"1\"", "x-k8s.io/a\" (recreate)"),
        (lws, "", "replicas = 3", "spec.replicas (in place)"),
        (lws, "", "resources.cpu = 1", "resources.requests.cpu (rolling)"),
        (queued, "", "resources.cpu = 1", "resources.requests.cpu (recreate)"),
        (queued, "", "env.A = \"b\"", "env[A] (rolling)"),
        (queued, "", "sidecars.s.image = \"a:1\"", "initContainers[s] (recreate)"),
        (lws, "", "patch.lws.spec.leaderWorkerTemplate.subGroupPolicy.subGroupSize = 2", "subGroupSize (recreate)"),
        (lws, "", "serve.port = 80", "+ Service a-serve: added"),
        (lws, "serve.port = 80", "", "- Service a-serve: removed"),
        ("name_hash = true", "", "ttl = 60", "metadata.name (recreate)"),
        (
            "",
            "init = { i.image = \"a:1\", j.image = \"a:1\" }",
            "init = { j.image = \"a:1\", i.image = \"a:1\" }",
            "the order of",
        ),
    ] {
        let found = of_specs(&format!("{BASE}{both}\n{old}"), &format!("{BASE}{both}\n{new}"));
        assert!(found.contains(line), "expected {line} in:\n{found}");
    }
}

#[test]
fn order_spelling_and_defaults_are_no_change() {
    for (old, new) in [
        ("env = { A = \"a\", B = \"b\" }", "env = { B = \"b\", A = \"a\" }"),
        ("resources.memory = \"1Gi\"", "resources.memory = 1073741824"),
        (
            "tolerations = [{ key = \"a\" }, { key = \"b\" }]",
            "tolerations = [{ key = \"b\", operator = \"Equal\" }, { key = \"a\" }]",
        ),
        ("", "patch.jobset.spec.startupPolicy.startupPolicyOrder = \"AnyOrder\""),
    ] {
        assert_eq!(of_specs(&format!("{BASE}{old}"), &format!("{BASE}{new}")), "No changes.\n");
    }
}

#[test]
fn an_empty_selector_differs_from_none() {
    let queue = |spec| {
        [
            json!({"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "ClusterQueue", "metadata": {"name": "q"}, "spec": spec}),
        ]
    };
    let found = of_objects(&queue(json!({})), &queue(json!({"namespaceSelector": {}})));
    assert!(found.contains("spec.namespaceSelector (in place)"), "{found}");
}

#[test]
fn what_kueue_writes_into_a_live_jobset_is_no_change() {
    let objects = build(&format!("{BASE}queue = \"q\"\nnode_selector.mine = \"a\""), &[]);
    let mut live = objects[0].clone();
    live["metadata"]["uid"] = json!("1");
    live["metadata"]["namespace"] = json!("default");
    live["status"] = json!({"restarts": 1});
    live["spec"]["suspend"] = json!(false);
    let pod = &mut live["spec"]["replicatedJobs"][0]["template"]["spec"]["template"];
    pod["metadata"]["labels"]["kueue.x-k8s.io/podset"] = json!("worker");
    pod["spec"]["nodeSelector"]["flavor"] = json!("f");
    pod["spec"]["tolerations"] = json!([{"key": "flavor", "operator": "Exists"}]);
    let live = [live];
    assert_eq!(of_objects(&live, &objects), "No changes.\n");

    let edited = build(&format!("{BASE}queue = \"q\"\nnode_selector.mine = \"b\""), &[]);
    assert!(of_objects(&live, &edited).contains("nodeSelector.mine (recreate)"));
}

#[test]
fn a_diff_reads_as_recorded() {
    let spec = |tag, step, rest| {
        format!(
            "name = \"chat\"\ntarget = \"lws\"\nimage = \"a:{tag}\"\ncommand = \"\"\"\ncd /app\n{step}\nserve\n\"\"\"\n{rest}"
        )
    };
    let found = of_specs(&spec(1, "warm-up", ""), &spec(2, "warm-up --fast", "replicas = 2\nserve.port = 80"));
    snapshot(&repo("tests/snapshots/diff.txt"), &found).unwrap_or_else(|difference| panic!("{difference}"));
}

#[test]
#[ignore = "needs kube-apiserver and the CRDs"]
fn every_example_equals_what_the_server_stores_for_it() {
    let cluster = Cluster::newest();
    let mut compared = 0;
    for spec in files(repo("examples"), ".pwc.toml").iter().filter(|spec| !read(spec).contains("partial = true")) {
        let objects = pwc_in(repo("examples"), &["build", file_name(spec), "--output-format", "json"]).objects();
        objects.iter().for_each(|object| cluster.provide_for(object));
        // A class may exist already, as a stand-in for an earlier example.
        let stored = |object: &Value| match cluster.dry_run(object) {
            Err(reason) if reason.ends_with("already exists") => object.clone(),
            verdict => verdict.unwrap(),
        };
        let live: Vec<Value> = objects.iter().map(stored).collect();
        assert_eq!(of_objects(&live, &objects), "No changes.\n", "{}", spec.display());
        compared += 1;
    }
    assert!(compared > 20);
}

#[test]
fn a_new_autoscaler_takes_over_replicas() {
    let served = format!("{BASE}target = \"lws\"\nresources.cpu = 1\n");
    let fixed = format!("{served}replicas = 3");
    let scaled = format!("{served}autoscale = {{ min = 2, max = 4, cpu = 50 }}");
    let report = of_specs(&fixed, &scaled);
    assert!(report.contains("spec.replicas (in place)\n      handed over") && report.contains("- 3"), "{report}");

    let new = build(&scaled, &[]);
    let mut live = new.clone();
    let lws = live.iter_mut().find(|it| it["kind"] == "LeaderWorkerSet");
    lws.unwrap()["spec"]["replicas"] = json!(3);
    assert_eq!(of_objects(&live, &new), "No changes.\n");
}

#[test]
fn older_releases_freeze_more() {
    let resized = |release| {
        let spec = format!("{BASE}target = 'lws'\ncluster.lws = '{release}'");
        of_specs(&spec, &spec.replace("nodes = 2", "nodes = 3"))
    };
    assert!(resized("0.6").contains("size (recreate)") && resized("0.7").contains("size (rolling)"));

    let tainted = |release| {
        let spec = format!(
            "cluster.kueue = '{release}'\ncluster.queues.q = {{}}\n[cluster.pools.p]\n\
             accelerator = 'n2-standard-8'\nnodes = 1\ntopology_levels = ['example.com/rack']\n"
        );
        let taint = "patch.object.spec.nodeTaints = [{ key = 'a', effect = 'NoSchedule' }]";
        of_specs(&spec, &format!("{spec}{taint}"))
    };
    assert!(tainted("0.16").contains("give the pool a new name"), "{}", tainted("0.16"));
    assert!(tainted("0.17").contains("nodeTaints (in place)"), "{}", tainted("0.17"));
}

#[test]
fn a_workload_in_the_default_queue_is_judged_as_queued() {
    let spec = format!(
        "{BASE}target = 'lws'\nresources.cpu = 1\n\
         cluster.pools.cpu.accelerator = 'n2-standard-8'\ncluster.queues.default = {{}}\n"
    );
    assert!(of_specs(&spec, &format!("{spec}priority = 'high'")).contains("priorityClassName (recreate)"));
    let ranked = format!("{spec}priority = 'low'\n");
    assert_eq!(of_specs(&ranked, &format!("{ranked}queue = 'default'")), "No changes.\n");
    assert_eq!(diff(("old.yaml", try_build(&spec, &[]).ok()), ("new.pwc.toml", &spec)), "No changes.\n");
}

#[test]
fn a_manifest_may_have_its_extension_in_capitals() {
    let jobset = build(BASE, &[]).remove(0).to_string();
    for name in ["OLD.YAML", "old.Yml", "old.JSON"] {
        assert_eq!(diff((name, &jobset), ("new.pwc.toml", BASE)), "No changes.\n");
        let scratch = Scratch::with(&[(&format!("old/{name}"), &jobset), ("old/b.yaml", ""), ("a.pwc.toml", BASE)]);
        assert_eq!(scratch.pwc(&["diff", "old", "a.pwc.toml"]).ok(), "No changes.\n");
    }
}

#[test]
fn of_an_object_that_is_listed_twice_the_last_counts() {
    let [first, last] = [BASE.replace("a:1", "a:0"), BASE.to_owned()].map(|spec| build(&spec, &[]).remove(0));
    let scratch = Scratch::with(&[("old.yaml", &format!("{first}\n---\n{last}")), ("a.pwc.toml", BASE)]);
    let outcome = scratch.pwc(&["diff", "old.yaml", "a.pwc.toml"]);
    assert_eq!(outcome.ok(), "No changes.\n");
    assert!(outcome.stderr.contains("JobSet a more than once"), "{outcome:?}");
}

//! `pwc import FILE`: manifests become short specs, and nothing is lost in silence.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const TRAIN: &str = "\
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: train
  labels: {kueue.x-k8s.io/queue-name: research}
  annotations: {alpha.jobset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool}
spec:
  failurePolicy: {maxRestarts: 3}
  replicatedJobs:
  - name: worker
    replicas: 2
    template:
      spec:
        parallelism: 4
        completions: 4
        backoffLimit: 0
        template:
          spec:
            restartPolicy: Never
            nodeSelector:
              cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
              cloud.google.com/gke-tpu-topology: 4x4
              cloud.google.com/gke-spot: 'true'
            containers:
            - name: main
              image: example.com/train:1
              command:
              - bash
              - -c
              - |
                cd /données
                python3 train.py
              resources: {limits: {google.com/tpu: 4, memory: 64Gi}}
              volumeMounts: [{name: data, mountPath: /data}, {name: shm, mountPath: /dev/shm}]
            initContainers:
            - {name: metrics, image: example.com/metrics:1, restartPolicy: Always}
            volumes:
            - {name: data, persistentVolumeClaim: {claimName: sets}}
            - {name: shm, emptyDir: {medium: Memory}}
";

fn import(manifest: impl AsRef<[u8]>) -> Outcome {
    Scratch::new().pwc_with_stdin(&["import", "-"], manifest)
}

/// `TRAIN`, after a change to its pod.
fn with_pod(change: impl FnOnce(&mut Value)) -> String {
    let mut jobset = parse_yaml(TRAIN).remove(0);
    change(&mut jobset["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]["spec"]);
    jobset.to_string()
}

#[test]
fn a_plain_jobset_becomes_keys() {
    let expected = r#"name = "train"
accelerator = "v6e-16"
slices = 2
capacity = "spot"
queue = "research"
max_restarts = 3

image = "example.com/train:1"
command = """
set +e
cd /données
python3 train.py
"""
resources = { memory = "64Gi" }

[sidecars.metrics]
image = "example.com/metrics:1"

[mounts.data]
path = "/data"
pvc = "sets"
"#;
    let outcome = import(TRAIN);
    assert_eq!(outcome.ok(), expected);
    assert!(outcome.stderr.contains("PWC_SLICES") && !outcome.stderr.contains("dropped"), "{}", outcome.stderr);
}

#[test]
fn only_the_rest_goes_in_patch() {
    let optional = json!({"name": "T", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k", "optional": true}}});
    let cpus = json!({"name": "N", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}});
    let outcome = import(with_pod(|pod| {
        pod["hostAliases"] = json!([{"ip": "10.0.0.1", "hostnames": ["a"]}]);
        pod["containers"][0]["env"] = json!([optional, cpus, {"name": "A", "value": "n=$(N)"}]);
        pod["containers"][0]["volumeMounts"][1] = json!({"name": "data", "mountPath": "/more", "subPath": "b"});
    }));
    let objects = build(outcome.ok(), &[]);
    let (pod, main) = (pod(&objects, "worker"), container(pod(&objects, "worker"), "main"));
    assert_eq!(pod["spec"]["hostAliases"][0]["ip"], "10.0.0.1");
    assert_eq!(named(&main["env"], "T"), &optional);
    assert!(names(&main["env"]).ends_with(&["N", "A"]));
    assert_eq!(names(&main["volumeMounts"]), ["data", "data"]);
    assert!(outcome.stdout.contains("pvc = \"sets\"") && !outcome.stdout.contains("nodeSelector"));
}

#[cfg(unix)]
#[test]
fn commands_keep_their_meaning() {
    for shell in ["bash", "sh"] {
        for script in [
            "false; echo after",
            "false\necho after\nexit 3",
            "false | cat",
            "false && echo no || echo yes",
            "set -e; false | cat; echo after; false; echo never",
            "eval 'false\necho after'",
            "(false; echo inner) && x=$(false; echo y) && echo $x",
            "echo '$$ $$$$ $(A) $$(A) $(LATER) ${{ x }} $(echo $$) $(echo $(A))' \"$B\"",
            "trap 'echo bye' EXIT; false",
        ] {
            let env = json!([{"name": "A", "value": "a$$"}, {"name": "B", "value": "$(A) $(C)"}, {"name": "C", "value": "c"}]);
            let manifest = with_pod(|pod| {
                pod["containers"][0]["command"] = json!([shell, "-c", script]);
                pod["containers"][0]["env"] = env;
            });
            let rebuilt = build(import(&manifest).ok(), &[]);
            let [before, after] = [parse_yaml(&manifest), rebuilt].map(|objects| {
                let (pod, main) = (pod(&objects, "worker"), container(pod(&objects, "worker"), "main"));
                let argv = argv(pod, main);
                let outcome = run(Command::new(&argv[0]).args(&argv[1..]).envs(environment(pod, main)), b"");
                (outcome.code, outcome.stdout)
            });
            assert_eq!(before, after, "{shell} -c {script:?}");
        }
    }
}

#[test]
fn skipped_objects_and_mended_faults_are_named() {
    let manifest = with_pod(|pod| {
        pod["containers"][0]["env"] =
            json!([{"name": "N", "value": 4}, {"name": "A", "value": "1"}, {"name": "A", "value": "2"}]);
        pod["containers"][0]["args"] = Value::Null;
    });
    let others = TRAIN.replace("name: train", "name: second")
        + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}";
    let outcome = import(format!("---\n{manifest}\n---\n{others}"));
    assert!(outcome.ok().contains(r#"env = { N = "4", A = "2" }"#), "{}", outcome.stdout);
    for words in ["skipped ConfigMap `settings`", "skipped JobSet `second`", "env[N].value", "env[A]", "[main].args"] {
        assert!(outcome.stderr.contains(words), "{words}\n{}", outcome.stderr);
    }
}

#[test]
fn a_live_object_imports_like_its_manifest() {
    let mut live = parse_yaml(TRAIN).remove(0);
    live["status"] = json!({"restarts": 1});
    live["metadata"]["uid"] = "1".into();
    live["spec"]["suspend"] = true.into();
    live["spec"]["network"] = json!({"enableDNSHostnames": true, "publishNotReadyAddresses": true});
    live["spec"]["successPolicy"] = json!({"operator": "All"});
    live["spec"]["startupPolicy"] = json!({"startupPolicyOrder": "AnyOrder"});
    assert_eq!(import(json!({"kind": "List", "items": [live]}).to_string()).ok(), import(TRAIN).ok());
}

#[test]
fn files_as_people_save_them_give_the_same_spec() {
    let windows = format!("\u{feff}{}", TRAIN.replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &wide, TRAIN.trim_end().as_bytes()] {
        assert_eq!(import(bytes).ok(), import(TRAIN).ok());
    }
}

#[test]
fn faults_are_named_and_print_no_spec() {
    let bomb = (1..12).fold("a0: &a0 [x]\n".to_owned(), |text, n| {
        format!("{text}a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))
    });
    for (manifest, words) in [
        ("kind: JobSet\nmetadata:\n  name: [a\n".to_owned(), "<stdin>:4"),
        (bomb, "aliases"),
        (TRAIN.replace("kind: JobSet", "kind: jobset"), "`kind: JobSet`"),
        (with_pod(|pod| pod["containers"][0]["args"] = vec!["a"; 1001].into()), "more than 1000"),
        (String::new(), "no Kubernetes object"),
        ("{apiVersion: batch/v1, kind: Job}".to_owned(), "only `Job`"),
        (TRAIN.replace("v1alpha2", "v1alpha1"), "v1alpha1"),
        (TRAIN.replace("name: train", "name: Train"), "Train"),
        (TRAIN.replace("replicatedJobs", "jobs"), "spec.replicatedJobs"),
        (with_pod(|pod| pod["hostNetwrk"] = true.into()), "hostNetwork"),
        (with_pod(|pod| pod["containers"][0]["image"] = Value::Null), "image"),
        (with_pod(|pod| pod["containers"][0]["volumeMounts"][0]["name"] = "absent".into()), "`absent`"),
    ] {
        let outcome = import(&manifest);
        assert!(
            outcome.code == 1 && outcome.stdout.is_empty() && outcome.stderr.contains(words),
            "{words}\n{outcome:?}"
        );
    }
}

/// Whatever stands in any one field, import gives a spec that builds, or a message.
#[test]
fn no_wrong_value_gets_past_or_panics() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        value
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, it)| pointers(it, format!("{at}/{}", key.replace('/', "~1")), all));
        items(value).iter().enumerate().for_each(|(index, it)| pointers(it, format!("{at}/{index}"), all));
        all.push(at);
    }
    let (jobset, mut all) = (parse_yaml(TRAIN).remove(0), Vec::new());
    pointers(&jobset, String::new(), &mut all);
    let wrong = json!([null, -1, 0, u64::MAX, 1.5, "", "é\n", true, [], [1], [null], [{}], {"a": []}]);
    let mut random = fastrand::Rng::with_seed(7);
    for pointer in all.iter().chain(&all) {
        let mut broken = jobset.clone();
        *broken.pointer_mut(pointer).unwrap() = random.choice(items(&wrong)).unwrap().clone();
        let outcome = import(broken.to_string());
        match outcome.code {
            0 => drop(build(&outcome.stdout, &[])),
            _ => assert!(outcome.code == 1 && outcome.stdout.is_empty(), "{broken}\n{outcome:?}"),
        }
    }
}

/// What an example may spell out, and means the same left out.
const DEFAULTS: &[&str] = &[
    "periodSeconds = 10",
    "failureThreshold = 3",
    "operator = Equal",
    "restartStrategy = Recreate",
    "type = ClusterIP",
    "maxSurge = 0",
    "maxUnavailable = 1",
    "type = RollingUpdate",
    "startupPolicy = LeaderCreated",
];

/// Every leaf of the objects with its path, in which named items go by name and not by position.
fn leaves(value: &Value, at: &str) -> BTreeSet<String> {
    let place = |(index, item): (usize, &Value)| {
        let name = item["mountPath"].as_str().or(item["name"].as_str()).filter(|_| !at.ends_with("initContainers"));
        leaves(item, &format!("{at}[{}]", name.map_or(index.to_string(), str::to_owned)))
    };
    match value {
        Value::Array(list) => list.iter().enumerate().flat_map(place).collect(),
        Value::Object(table) if !table.is_empty() => {
            table.iter().flat_map(|(key, it)| leaves(it, &format!("{at}.{key}"))).collect()
        }
        leaf => {
            let line = format!("{at} = {leaf}").replace('"', "");
            let is_default = DEFAULTS.iter().any(|default| line.ends_with(default));
            BTreeSet::from_iter((!is_default).then_some(line))
        }
    }
}

#[test]
fn a_job_for_each_slice_of_several_heads_is_one_group() {
    let spec = r#"name = "heads"
accelerator = "v6e-16"
slices = 2
replicas = 3

[pathways]
scratch = "gs://scratch/a"
mode = "headless"
version = "jax-0.10.0"
"#;
    let outcome = import(json!({"kind": "List", "items": build(spec, &[])}).to_string());
    assert_eq!((outcome.ok(), outcome.stderr.as_str()), (spec, ""));
}

#[test]
fn a_pathways_restart_strategy_is_kept_or_named() {
    let spec = r#"name = "p"
accelerator = "v6e-16"
pathways = { scratch = "gs://scratch/a", mode = "headless", version = "jax-0.10.0" }
patch.jobset.spec.failurePolicy.restartStrategy = "Recreate"
"#;
    let own = build(spec, &[]).remove(0).to_string();
    assert!(import(&own).ok().contains(r#"restartStrategy = "Recreate""#));
    let foreign = import(own.replace("pwc.dev/role", "role"));
    assert!(foreign.stderr.contains(r#"restartStrategy: "Recreate" -> "BlockingRecreate""#), "{foreign:?}");
}

#[test]
fn each_example_imports_and_rebuilds_to_the_same_objects() {
    let (mut failures, mut compared) = (Vec::new(), 0);
    for example in files(repo("examples"), ".pwc.toml") {
        let original = pwc(&["build", example.to_str().unwrap()]).stdout;
        if !["\nkind: JobSet", "\nkind: LeaderWorkerSet"].iter().any(|kind| original.contains(kind)) {
            continue;
        }
        // Import reads one workload, and a sweep has several.
        if original.contains("pwc.dev/sweep") {
            continue;
        }
        // Import writes no files, so the ConfigMap of shipped ones stays a manifest.
        let documents = original.split("\n---\n").filter(|document| !document.contains("\nkind: ConfigMap\n"));
        let original = Vec::from_iter(documents).join("\n---\n");
        let imported = import(&original);
        let [old, new] = [parse_yaml(&original), build(imported.ok(), &[])].map(|it| leaves(&it.into(), ""));
        let is_change = |line: &str| {
            line.starts_with("note: ")
                && !line.contains("if `name` changes")
                && !line.contains("itself, named after the workload")
        };
        if old != new || imported.stderr.lines().any(is_change) {
            let changes: Vec<_> = old.symmetric_difference(&new).collect();
            failures.push(format!("{}\n{}{changes:#?}", example.display(), imported.stderr));
        }
        compared += 1;
    }
    assert_none(&failures);
    assert!(compared > 20);
}

#[test]
fn init_containers_keep_their_order() {
    let step = |name| json!({"name": name, "image": "a:1"});
    let sidecar = |name| json!({"name": name, "image": "a:1", "restartPolicy": "Always"});
    let mut wait = step("wait");
    wait["volumeMounts"] = json!([{"name": "data", "mountPath": "/sets"}]);
    let outcome = import(with_pod(|pod| {
        pod["initContainers"] = json!([step("first"), sidecar("proxy"), wait, sidecar("last")]);
    }));
    let objects = build(outcome.ok(), &[]);
    let pod = pod(&objects, "worker");
    let order: Vec<_> = containers(pod).into_iter().map(|it| text(&it["name"])).filter(|it| *it != "main").collect();
    assert_eq!(order, ["first", "proxy", "wait", "last"], "{outcome:?}");
    assert_eq!(container(pod, "last")["restartPolicy"], "Always");
    assert_eq!(container(pod, "wait")["volumeMounts"][0]["mountPath"], "/sets");
    assert!(outcome.stdout.contains("[init.first]") && outcome.stdout.contains("[sidecars.proxy]"));
}

#[test]
fn a_script_in_a_variable_runs_without_errexit() {
    let outcome = import(with_pod(|pod| {
        pod["containers"][0]["command"] = json!(["bash", "-c", "$(CMD)"]);
        pod["containers"][0]["env"] = json!([{"name": "CMD", "value": "false; true"}]);
    }));
    assert!(outcome.ok().contains("set +e +o pipefail\n$(CMD)"), "{outcome:?}");
}

const SCALED: &str = "name = 'chat'\ntarget = 'lws'\nimage = 'a:1'\nresources.cpu = 1\nserve.port = 80\n\
                      autoscale = { min = 2, max = 3, cpu = 50 }";

fn import_all(objects: &[Value]) -> Outcome {
    import(json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string())
}

#[test]
fn the_servers_bookkeeping_leaves_no_mark() {
    for mut objects in [build(SCALED, &[]), parse_yaml(TRAIN)] {
        let plain = import_all(&objects);
        for object in &mut objects {
            let metadata = &mut object["metadata"];
            metadata["creationTimestamp"] = json!("2026-01-01T00:00:00Z");
            metadata["deletionTimestamp"] = json!("2026-01-02T00:00:00Z");
            metadata["deletionGracePeriodSeconds"] = json!(0);
            metadata["annotations"]["cloud.google.com/neg-status"] = json!("{}");
        }
        let live = import_all(&objects);
        assert_eq!((live.ok(), &live.stderr), (plain.ok(), &plain.stderr));
    }
}

#[test]
fn a_v1_autoscaler_becomes_keys() {
    let mut objects = build(SCALED, &[]);
    let expected = import_all(&objects);
    let scaler = objects.iter_mut().find(|it| it["kind"] == "HorizontalPodAutoscaler").unwrap();
    scaler["apiVersion"] = json!("autoscaling/v1");
    scaler["spec"].as_object_mut().unwrap().remove("metrics");
    scaler["spec"]["targetCPUUtilizationPercentage"] = json!(50);
    assert!(expected.ok().contains("cpu = 50"), "{expected:?}");
    assert_eq!(import_all(&objects).ok(), expected.ok());
}

#[test]
fn an_alias_bomb_gets_its_line_and_the_limit() {
    let mut bomb = String::from("# *a0\na0: &a0 [x, x]\n");
    for level in 1..40 {
        bomb += &format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1);
    }
    let outcome = import(bomb);
    let has_line = outcome.stderr.contains("line 3, column 10") || outcome.stderr.contains(":3:10");
    assert!(outcome.code == 1 && has_line && outcome.stderr.contains("100 times"), "{outcome:?}");
}

#[test]
fn the_host_network_warning_points_at_the_dns_policy() {
    let outcome = import(with_pod(|pod| pod["hostNetwork"] = json!(true)));
    let found = diagnostics(outcome.ok(), &[]);
    let warning = found.iter().find(|it| it.mentions("each other's names")).unwrap();
    assert!(warning.line_of(outcome.ok()).contains("dnsPolicy"), "{outcome:?}");
}

#[test]
fn each_service_keeps_its_own_selector_when_an_autoscaler_comes_first() {
    let lws = |group: &str| {
        let pod = json!({"containers": [{"name": "main", "image": "a:1", "resources": {"limits": {"cpu": 1}}}]});
        json!({
            "apiVersion": "leaderworkerset.x-k8s.io/v1",
            "kind": "LeaderWorkerSet",
            "metadata": {"name": format!("llm-{group}")},
            "spec": {"leaderWorkerTemplate": {
                "size": 2,
                "leaderTemplate": {"metadata": {"labels": {"app": group, "role": "leader"}}, "spec": pod},
                "workerTemplate": {"metadata": {"labels": {"app": group}}, "spec": pod},
            }},
        })
    };
    let service = |name: &str, selector: Value| {
        let spec = json!({"selector": selector, "ports": [{"port": 80}]});
        json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec})
    };
    let target = json!({"apiVersion": "leaderworkerset.x-k8s.io/v1", "kind": "LeaderWorkerSet", "name": "llm-prefill"});
    let autoscaler = json!({
        "apiVersion": "autoscaling/v2",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": "llm-prefill"},
        "spec": {"maxReplicas": 3, "scaleTargetRef": target},
    });
    let imported = import_all(&[
        lws("prefill"),
        lws("decode"),
        autoscaler,
        service("leaders", json!({"app": "prefill", "role": "leader"})),
        service("every-pod", json!({"app": "decode"})),
    ]);

    let rebuilt = build(imported.ok(), &[]);
    let selector = |name: &str| &rebuilt.iter().find(|it| it["metadata"]["name"] == name).unwrap()["spec"]["selector"];
    assert_eq!(selector("leaders")["leaderworkerset.sigs.k8s.io/worker-index"], "0");
    assert_eq!(*selector("every-pod"), json!({"app": "decode"}));
}

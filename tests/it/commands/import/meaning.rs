//! What a container sees is the same before and after import. The judge expands text as the kubelet does.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::*;

fn jobset(container: Value) -> Value {
    let pod = json!({"restartPolicy": "Never", "containers": [container]});
    let job = json!({"parallelism": 1, "completions": 1, "backoffLimit": 0, "template": {"spec": pod}});
    json!({
        "apiVersion": "jobset.x-k8s.io/v1alpha2",
        "kind": "JobSet",
        "metadata": {"name": "run1"},
        "spec": {"replicatedJobs": [{"name": "worker", "template": {"spec": job}}]},
    })
}

fn main_with(fields: Value) -> Value {
    let mut container = json!({"name": "main", "image": "a:1", "command": ["x"]});
    container.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    container
}

fn pod_of(jobset: &mut Value) -> &mut Value {
    &mut jobset["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]
}

fn import(manifest: impl ToString) -> Outcome {
    Scratch::new().pwc_with_stdin(&["import", "-"], manifest.to_string())
}

/// The pod that the imported spec builds.
fn rebuilt(manifest: impl ToString) -> Value {
    pod(&build(import(manifest).ok(), &[]), "worker").clone()
}

/// The variables and the command line of a container, where `envFrom` supplies `A`, `B` and `PYTHONPATH`.
fn seen_by(container: &Value) -> (BTreeMap<String, String>, Vec<String>) {
    let mut variables = Variables::default();
    if !container["envFrom"].is_null() {
        variables.extend(["A", "B", "PYTHONPATH"].map(|name| (name.to_owned(), format!("<bulk {name}>"))));
    }
    for variable in items(&container["env"]) {
        let source = &variable["valueFrom"];
        let value = match source["secretKeyRef"]["key"].as_str() {
            Some(key) => format!("<secret {key}>"),
            None => expand(variable["value"].as_str().unwrap_or_default(), &variables),
        };
        variables.insert(text(&variable["name"]).to_owned(), value);
    }
    let words = ["command", "args"].iter().flat_map(|field| strings(&container[field]));
    let words = words.map(|word| expand(word, &variables)).collect();
    (variables.into_iter().collect(), words)
}

/// How the rebuilt container differs in what it sees, besides the variables that it gains and what a note names.
fn change_of_meaning(container: &Value) -> Option<String> {
    let outcome = import(jobset(container.clone()));
    if outcome.code != 0 {
        return Some(format!("{container}\n{}", outcome.stderr));
    }
    let objects = build(&outcome.stdout, &[]);
    let (before, mut after) = (seen_by(container), seen_by(&pod(&objects, "worker")["spec"]["containers"][0]));
    after.0.retain(|name, _| before.0.contains_key(name));
    let is_named = outcome.stderr.contains("uses `$(NNODES)` without defining it");
    (before != after && !is_named).then(|| format!("{container}\n{}\n{before:?}\n{after:?}", outcome.stdout))
}

#[test]
fn random_variables_and_commands_keep_their_meaning() {
    // pwc defines `NNODES` itself, and nothing defines `Z`.
    const PIECES: [&str; 13] = ["$(A)", "$(B)", "$(C)", "$(NNODES)", "$(Z)", "$$", "$", "(", ")", "A", "x", " ", "${{"];
    let mut random = fastrand::Rng::with_seed(seed());
    let text = |random: &mut fastrand::Rng| -> String {
        (0..random.usize(1..5)).map(|_| random.choice(PIECES).unwrap()).collect()
    };
    let mut failures = Vec::new();
    for _ in 0..120 {
        let mut env = Vec::new();
        for index in 0..random.usize(1..6) {
            let name = random.choice(["A", "B", "C"]).unwrap();
            let secret = json!({"name": "s", "key": format!("k{index}"), "optional": random.bool().then_some(true)});
            env.push(if random.u8(..6) == 0 {
                json!({"name": name, "valueFrom": {"secretKeyRef": secret}})
            } else {
                json!({"name": name, "value": text(&mut random)})
            });
        }
        let mut container =
            main_with(json!({"command": ["x", text(&mut random)], "args": [text(&mut random)], "env": env}));
        if random.u8(..3) == 0 {
            container["envFrom"] = json!([{"configMapRef": {"name": "c"}}]);
        }
        failures.extend(change_of_meaning(&container));
    }
    assert_none(&failures);
}

#[test]
fn a_reference_between_two_definitions_keeps_the_first() {
    let env = json!([{"name": "A", "value": "1"}, {"name": "B", "value": "$(A)"}, {"name": "A", "value": "2"}]);
    let pod = rebuilt(jobset(main_with(json!({"env": env}))));
    let (variables, _) = seen_by(container(&pod, "main"));
    assert_eq!([&variables["A"], &variables["B"]], ["2", "1"]);
}

#[test]
fn a_variable_may_build_on_one_from_env_from() {
    let env = json!([{"name": "PYTHONPATH", "value": "/app:$(PYTHONPATH)"}]);
    let pod = rebuilt(jobset(main_with(json!({"env": env, "envFrom": [{"configMapRef": {"name": "c"}}]}))));
    assert_eq!(seen_by(container(&pod, "main")).0["PYTHONPATH"], "/app:<bulk PYTHONPATH>");
}

#[test]
fn a_wrapper_that_resembles_the_launcher_is_kept() {
    let script = r#"stop() { touch /ckpt/now; }; trap stop TERM; "$0" "$@" & wait"#;
    let command = json!(["bash", "-c", script, "python3", "train.py", "--epochs", "3"]);
    assert_eq!(change_of_meaning(&main_with(json!({"command": command}))), None);
}

#[test]
fn an_unquoted_scalar_keeps_its_spelling() {
    let manifest = jobset(main_with(json!({"args": "ARGS", "env": [{"name": "V", "value": "VALUE"}]})));
    let yaml = format!("# YAML\n{manifest}").replace("\"ARGS\"", "[&v 3.10, 1e-4, 010, yes, 0x1F, *v]");
    let outcome = import(yaml.replace("\"VALUE\"", " 3.10"));
    assert!(outcome.stderr.contains("read as text"), "{}", outcome.stderr);
    let objects = build(outcome.ok(), &[]);
    let main = container(pod(&objects, "worker"), "main");
    assert_eq!(strings(&main["args"]), ["3.10", "1e-4", "010", "yes", "0x1F", "3.10"]);
    assert_eq!(env(main, "V"), Some("3.10"));
}

#[test]
fn stated_defaults_and_volumes_for_the_fuse_sidecar_stay() {
    let probe = json!({"tcpSocket": {"port": 80}, "periodSeconds": 10, "failureThreshold": 3});
    let mount = json!({"name": "data", "mountPath": "/data", "readOnly": true});
    let fields = json!({"image": "a", "imagePullPolicy": "Always", "readinessProbe": probe, "volumeMounts": [mount]});
    let mut manifest = jobset(main_with(fields));
    let bucket =
        json!({"driver": "gcsfuse.csi.storage.gke.io", "readOnly": false, "volumeAttributes": {"bucketName": "sets"}});
    pod_of(&mut manifest)["spec"]["volumes"] =
        json!([{"name": "data", "csi": bucket}, {"name": "gke-gcsfuse-cache", "emptyDir": {"medium": "Memory"}}]);

    let pod = rebuilt(manifest);
    let (main, volumes) = (container(&pod, "main"), &pod["spec"]["volumes"]);
    assert_eq!((&main["imagePullPolicy"], &main["readinessProbe"]), (&json!("Always"), &probe));
    assert_eq!(*named(&main["volumeMounts"], "data"), mount);
    assert_eq!(named(volumes, "data")["csi"]["readOnly"], Value::Null);
    assert_eq!(named(volumes, "gke-gcsfuse-cache")["emptyDir"]["medium"], "Memory");
}

#[test]
fn a_name_given_to_a_port_is_reported() {
    let outcome = import(jobset(main_with(json!({"ports": [{"containerPort": 8471}]}))));
    assert!(outcome.stderr.contains("ports[8471].name"), "{}", outcome.stderr);
}

#[test]
fn a_source_whose_fields_only_change_their_order_is_not_reported() {
    let source = json!({"secretKeyRef": {"name": "a", "key": "b", "optional": true}});
    let outcome = import(jobset(main_with(json!({"env": [{"name": "S", "valueFrom": source}]}))));
    assert!(outcome.code == 0 && !outcome.stderr.contains("env[S]"), "{}", outcome.stderr);
}

#[test]
fn what_kueue_added_is_left_out() {
    let mut manifest = jobset(main_with(json!({})));
    let pod = pod_of(&mut manifest);
    pod["metadata"] = json!({
        "annotations": {"kueue.x-k8s.io/workload": "jobset-run1-9ea76"},
        "labels": {"kueue.x-k8s.io/podset": "worker", "kueue.x-k8s.io/local-queue-name": "q", "team": "ml"},
    });
    pod["spec"]["schedulingGates"] = json!([{"name": "kueue.x-k8s.io/topology"}]);
    let outcome = import(manifest);
    assert!(!outcome.ok().contains("kueue") && outcome.stdout.contains("team"), "{}", outcome.stdout);
    assert!(outcome.stderr.contains("Kueue added"), "{}", outcome.stderr);
}

#[test]
fn addresses_follow_the_name_and_other_places_are_named() {
    let address = json!({"name": "MASTER_ADDR", "value": "run1-worker-0-0.run1.default.svc.cluster.local"});
    let mut manifest = jobset(main_with(json!({"command": ["train", "--out=/ckpt/run1", "run10"], "env": [address]})));
    pod_of(&mut manifest)["spec"]["subdomain"] = "run1".into();
    let outcome = import(manifest);
    assert!(outcome.stderr.contains("`run1` stays in `command` if"), "{}", outcome.stderr);

    let objects = build(outcome.ok(), &["--set", "name=run2"]);
    let pod = pod(&objects, "worker");
    assert_eq!(pod["spec"]["subdomain"], "run2");
    assert_eq!(env(container(pod, "main"), "MASTER_ADDR"), Some("run2-worker-0-0.run2.default.svc.cluster.local"));
    assert_eq!(strings(&container(pod, "main")["command"]), ["train", "--out=/ckpt/run1", "run10"]);
}

#[test]
fn added_addresses_use_the_jobsets_own_subdomain() {
    let mut manifest = jobset(main_with(json!({})));
    manifest["spec"]["network"] = json!({"subdomain": "m"});
    let outcome = import(manifest);
    assert!(!outcome.stderr.contains("warning"), "{}", outcome.stderr);
    let objects = build(outcome.ok(), &[]);
    assert_eq!(env(container(pod(&objects, "worker"), "main"), "MASTER_ADDR"), Some("$(JOBSET_NAME)-worker-0-0.m"));
}

#[test]
fn the_controllers_own_headless_service_is_skipped() {
    let spec =
        json!({"clusterIP": "None", "selector": {"jobset.sigs.k8s.io/jobset-name": "run1"}, "ports": [{"port": 80}]});
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "run1"}, "spec": spec});
    let outcome = import(format!("{}\n---\n{service}", jobset(main_with(json!({})))));
    assert!(outcome.stderr.contains("skipped Service `run1`"), "{}", outcome.stderr);
    assert_eq!(build(outcome.ok(), &[]).len(), 1);
}

#[test]
fn generate_name_gives_the_name() {
    let mut manifest = jobset(main_with(json!({})));
    manifest["metadata"] = json!({"generateName": "bench-"});
    let outcome = import(manifest);
    assert!(outcome.stderr.contains("`generateName` becomes the name `bench`"), "{}", outcome.stderr);
    assert_eq!(name_of(&build(outcome.ok(), &[])[0]), "bench");
}

fn job_of(jobset: &mut Value) -> &mut Value {
    &mut jobset["spec"]["replicatedJobs"][0]["template"]["spec"]
}

/// The spec must have no patch. Returns the Job that it builds, and the notes.
fn job_from_keys(manifest: &Value) -> (Value, String) {
    let outcome = import(manifest);
    assert!(!outcome.ok().contains("patch"), "{}", outcome.stdout);
    let mut jobset = only(&build(&outcome.stdout, &[]), "JobSet").clone();
    (job_of(&mut jobset).take(), outcome.stderr)
}

#[test]
fn retries_become_keys() {
    // Left out, JobSet's policy is `OnFailure` and a Job's limit is 6.
    for (limit, policy, expected) in [
        (json!(10), json!("Never"), json!([10, "Never"])),
        (json!(1), json!("OnFailure"), json!([1, "OnFailure"])),
        (json!(null), json!(null), json!([6, "OnFailure"])),
    ] {
        let mut manifest = jobset(main_with(json!({})));
        job_of(&mut manifest)["backoffLimit"] = limit;
        pod_of(&mut manifest)["spec"]["restartPolicy"] = policy;
        let (job, _) = job_from_keys(&manifest);
        assert_eq!(json!([job["backoffLimit"], job["template"]["spec"]["restartPolicy"]]), expected);
    }
}

#[test]
fn common_pod_fields_become_keys_and_defaults_are_dropped() {
    let token = json!({"name": "T", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k", "optional": true}}});
    let sources = json!([{"configMapRef": {"name": "c", "optional": true}}]);
    let mut manifest = jobset(main_with(json!({
        "stdin": true, "tty": true, "env": [token], "envFrom": sources, "terminationMessagePolicy": "File",
        "volumeMounts": [{"name": "dev", "mountPath": "/dev/x", "mountPropagation": "None"}],
    })));
    let device = json!({"name": "dev", "hostPath": {"path": "/dev/x", "type": "CharDevice"}});
    let spec = &mut pod_of(&mut manifest)["spec"];
    spec["volumes"] = json!([device, {"name": "unused", "hostPath": {"path": "/sys"}}]);
    spec["securityContext"] = json!({"runAsUser": 7, "runAsGroup": 8});
    spec["activeDeadlineSeconds"] = 3600.into();
    spec["setHostnameAsFQDN"] = true.into();
    spec["hostPID"] = false.into();

    let (job, notes) = job_from_keys(&manifest);
    let (spec, main) = (&job["template"]["spec"], container(&job["template"], "main"));
    assert_eq!(json!([spec["activeDeadlineSeconds"], spec["setHostnameAsFQDN"]]), json!([3600, true]));
    assert_eq!(json!([main["stdin"], main["tty"], main["envFrom"]]), json!([true, true, sources]));
    assert_eq!((named(&main["env"], "T"), &spec["volumes"]), (&token, &json!([device])));
    assert!(notes.contains("dropped volumes[unused]") && notes.contains("securityContext.fsGroup"), "{notes}");
}

#[test]
fn a_claims_files_keep_their_group() {
    let mut manifest = jobset(main_with(json!({"volumeMounts": [{"name": "data", "mountPath": "/d"}]})));
    let context = json!({"runAsUser": 7, "runAsGroup": 8});
    pod_of(&mut manifest)["spec"]["securityContext"] = context.clone();
    pod_of(&mut manifest)["spec"]["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "c"}}]);
    assert_eq!(rebuilt(manifest)["spec"]["securityContext"], context);
}

#[test]
fn a_node_affinity_becomes_keys_and_an_added_rule_is_named() {
    let required = |pod: &Value| pod["spec"]["affinity"]["nodeAffinity"].clone();
    let affinity =
        |terms: Value| json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}});
    let rule = |key, operator, value| json!({"key": key, "operator": operator, "values": [value]});
    let (zone, pool) = (rule("zone", "In", "a"), rule("pool", "NotIn", "b"));
    let with_terms = |terms: Value| {
        let mut manifest = jobset(main_with(json!({})));
        pod_of(&mut manifest)["spec"]["affinity"]["nodeAffinity"] = affinity(terms);
        manifest
    };

    let mut manifest = with_terms(json!([{"matchExpressions": [pool, zone]}]));
    let (job, notes) = job_from_keys(&manifest);
    assert_eq!(required(&job["template"]), affinity(json!([{"matchExpressions": [zone, pool]}])));
    assert!(!notes.contains("ffinity"), "{notes}");
    pod_of(&mut manifest)["spec"]["nodeSelector"] = json!({"cloud.google.com/gke-queued": "true"});
    assert!(job_from_keys(&manifest).1.contains("gke-spot DoesNotExist"));

    // No key has alternatives, or two rules of one kind on a label.
    let twice = json!([{"matchExpressions": [pool, rule("pool", "NotIn", "c")]}]);
    for terms in [json!([{"matchExpressions": [pool]}, {"matchExpressions": [zone]}]), twice] {
        assert_eq!(required(&rebuilt(with_terms(terms.clone()))), affinity(terms));
    }
}

#[test]
fn the_order_of_a_sources_fields_is_no_difference() {
    let source = json!({"resourceFieldRef": {"resource": "limits.cpu", "containerName": "main"}});
    let outcome = import(jobset(main_with(json!({"env": [{"name": "N", "valueFrom": source}]}))));
    assert!(outcome.code == 0 && !outcome.stderr.contains("changed"), "{}", outcome.stderr);
}

//! At the edge of each rule, pwc and the server give the same verdict: pwc is neither more lenient
//! nor stricter. What pwc refuses to build is put together here, so that the server can judge it.

use serde_json::{Value, json};

use crate::compile;
use crate::patches::{self, Patch, merge};
use crate::support::*;

#[test]
#[ignore = "needs kube-apiserver and ../shared"]
fn pwc_and_the_server_agree_at_every_boundary() {
    let cluster = Cluster::start(NEW_CRDS);
    let mut failures = Vec::new();
    for target in ["jobset", "lws"] {
        failures.extend(patch_disagreements(&cluster, target));
        failures.extend(name_disagreements(&cluster, target));
    }
    assert_none(&failures);
}

fn patch_disagreements(cluster: &Cluster, target: &str) -> Vec<String> {
    let spec = json!({
        "name": "edge",
        "image": "app:1",
        "nodes": 2,
        "mounts": {"data": {"path": "/data", "empty": "disk"}},
    });
    let plain = compile(&spec, target).unwrap().remove(0);
    let job = "/spec/replicatedJobs/0/template/spec";
    let pod = match target {
        "jobset" => &format!("{job}/template/spec"),
        _ => "/spec/leaderWorkerTemplate/workerTemplate/spec",
    };

    cluster.admit(std::slice::from_ref(&plain)).unwrap();

    let mut failures = Vec::new();
    let (mut accepted, mut turned_down) = (0, 0);
    for Patch { site, fields } in patches::all() {
        let pointer = match (site, target) {
            ("container", _) => &format!("{pod}/containers/0"),
            ("pod", _) => pod,
            ("job", "jobset") => job,
            _ if site == target => "",
            _ => continue,
        };
        let mut spec = spec.clone();
        spec["patch"][site] = fields.clone();
        let label = format!("{target}: patch.{site} = {fields}");
        if let Some(objects) = compile(&spec, target) {
            accepted += 1;
            failures.extend(
                cluster
                    .admit(&objects)
                    .err()
                    .map(|it| format!("{label}\n  too lenient: {it}")),
            );
            continue;
        }
        turned_down += 1;
        let mut object = plain.clone();
        merge(object.pointer_mut(pointer).unwrap(), &fields);
        if cluster.admit(&[object]).is_ok() {
            let errors = refused(&to_toml(&spec), &["--target", target]);
            failures.push(format!("{label}\n  too strict: {}", errors[0].message));
        }
    }
    println!("{target}: pwc accepted {accepted} patches and refused {turned_down}");
    failures
}

/// The longest name that pwc takes runs, and one character more does not.
fn name_disagreements(cluster: &Cluster, target: &str) -> Vec<String> {
    let pathways = json!({"scratch": "gs://bucket/tmp", "version": "jax-0.10.0"});
    let shapes = [
        json!({}),
        json!({"nodes": 10}),
        json!({"nodes": 11, "serve": {"port": 80}}),
        json!({"nodes": 2, "replicas": 10}),
        json!({"nodes": 2, "replicas": 11}),
        json!({"nodes": 2, "replicas": 10, "lws": {"max_surge": 1}}),
        json!({"nodes": 2, "queue": "main", "resources": {"cpu": 1}}),
        json!({"nodes": 2, "groups": {"prefill": {}, "decode": {"nodes": 101}}}),
        json!({"accelerator": "v5p-16x16x16"}),
        json!({"accelerator": "v6e-16", "slices": 11, "pathways": pathways}),
    ];
    let mut failures = Vec::new();
    for mut spec in shapes {
        spec["image"] = "app:1".into();
        let label = format!("{target}: {spec}");
        let longest = (1..=64).rev().find_map(|length| {
            spec["name"] = "z".repeat(length).into();
            Some(("z".repeat(length), compile(&spec, target)?))
        });
        let (name, objects) = longest.unwrap_or_else(|| panic!("{label} never builds"));
        failures.extend(
            cluster
                .admit(&objects)
                .err()
                .map(|it| format!("{label}\n  too lenient: {it}")),
        );
        let longer = json!(objects)
            .to_string()
            .replace(&name, &format!("{name}z"));
        if cluster
            .admit(&serde_json::from_str::<Vec<Value>>(&longer).unwrap())
            .is_ok()
        {
            failures.push(format!(
                "{label}\n  too strict: {} characters would do",
                name.len() + 1
            ));
        }
    }
    failures
}

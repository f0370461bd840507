//! MultiKueue's objects, imported and written by hand.

use serde_json::{Value, json};

use super::{assert_rebuilds, cluster_of, import, kueue, plain};
use crate::support::*;

fn manager() -> Vec<Value> {
    let parameters = json!({"apiGroup": "kueue.x-k8s.io", "kind": "MultiKueueConfig", "name": "fleet"});
    let worker = |name, source| kueue("MultiKueueCluster", name, json!({ "clusterSource": source }));
    let mut objects = plain();
    objects[1]["spec"]["admissionChecksStrategy"] = json!({"admissionChecks": [{"name": "fleet"}]});
    objects.extend([
        kueue(
            "AdmissionCheck",
            "fleet",
            json!({"controllerName": "kueue.x-k8s.io/multikueue", "parameters": parameters}),
        ),
        kueue("MultiKueueConfig", "fleet", json!({"clusters": ["us-west", "east", "lab"]})),
        worker("us-west", json!({"kubeConfig": {"location": "west-login"}})),
        worker("east", json!({"kubeConfig": {"locationType": "Path", "location": "/etc/east"}})),
        worker("lab", json!({"clusterProfileRef": {"name": "lab"}})),
    ]);
    objects
}

#[test]
fn a_manager_imports_and_rebuilds_in_both_versions() {
    // Only `v1beta2` has profiles.
    let mut old = manager();
    old[7]["spec"] = json!({"clusterSource": {"kubeConfig": {"location": "lab"}}});
    old[1]["spec"].as_object_mut().unwrap().remove("admissionChecksStrategy");
    old[1]["spec"]["admissionChecks"] = json!(["fleet"]);
    for object in &mut old {
        object["apiVersion"] = "kueue.x-k8s.io/v1beta1".into();
        if object["kind"] == "MultiKueueCluster" {
            object["spec"] = object["spec"]["clusterSource"].take();
        }
    }
    for (objects, lab_key) in [(manager(), "cluster_profile"), (old, "kubeconfig_secret")] {
        let outcome = import(&objects, &[]);
        let cluster = cluster_of(&outcome);
        assert_eq!(cluster["multikueue"], json!({"fleet": {"clusters": ["us-west", "east", "lab"]}}));
        let workers = json!({
            "us-west": {"kubeconfig_secret": "west-login"},
            "east": {"kubeconfig_path": "/etc/east"},
            "lab": {lab_key: "lab"},
        });
        assert_eq!((&cluster["worker_clusters"], outcome.stderr.as_str()), (&workers, ""));
        assert_rebuilds(&objects, &outcome);
    }
}

#[test]
fn a_missing_part_is_named() {
    assert!(import(&manager()[..4], &[]).stderr.contains("missing MultiKueueConfig `fleet`"));
    assert!(import(&manager()[..7], &[]).stderr.contains("missing MultiKueueCluster `lab`"));
}

#[test]
fn what_kueue_would_refuse_or_leave_inactive_is_reported() {
    let cluster = "[cluster]
        pools = { a.accelerator = 'v6e-16', b.accelerator = 'v6e-64' }
        admission_checks.one.controller = 'kueue.x-k8s.io/multikueue'
        admission_checks.two.controller = 'kueue.x-k8s.io/multikueue'
        admission_checks.nodes.controller = 'kueue.x-k8s.io/provisioning-request'
        queues.plain.quota.a.slices = 0\n";
    let eleven = Vec::from_iter((0..11).map(|index| format!("w{index}")));
    for (keys, words) in [
        ("multikueue.m = {}", "at least one cluster"),
        ("multikueue.m.clusters = ['w', 'w']", "`w` is listed twice"),
        (&format!("kueue = '0.15'\nmultikueue.m.clusters = {eleven:?}"), "at most 10"),
        ("kueue = '0.17'\nmultikueue.m = { clusters = 'w', patch.object.spec.quotaManagement = 'Manual' }", "0.18"),
        ("worker_clusters.w = {}", "nothing says how to reach"),
        ("worker_clusters.w = { kubeconfig_secret = 's', cluster_profile = 'p' }", "two keys say"),
        ("worker_clusters.w.kubeconfig_secret = ''", "exactly one way"),
        ("kueue = '0.14'\nworker_clusters.w.cluster_profile = 'p'", "needs Kueue 0.15"),
        ("kueue_api = 'v1beta1'\nworker_clusters.w.cluster_profile = 'p'", "and `v1beta2`"),
        ("queues.q.admission_checks = ['one', 'two']", "two MultiKueue checks"),
        ("queues.q.admission_checks = ['one', 'nodes']", "and a provisioning check"),
        ("queues.q.quota = { a.admission_checks = 'one', b = {} }", "only some of its pools"),
    ] {
        assert_mentions(&diagnostics(&format!("{cluster}{keys}"), &[]), &[words]);
    }
    assert!(warnings(&format!("{cluster}queues.q.admission_checks = 'one'")).is_empty());
}

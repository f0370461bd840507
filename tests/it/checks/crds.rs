//! `--crds`: validation against a cluster's own definitions.

use serde_json::{Value, json};

use crate::support::*;

const ORDERED: &str = r#"name = "a"
image = "busybox:1.36"
patch.jobset.spec.ttlSecondsAfterFinished = 9
[groups.prepare]
[groups.train]
depends_on = { prepare = "complete" }
"#;

fn check(spec: &str, crds: &str) -> Vec<Diagnostic> {
    let folder = Scratch::with(&[(SPEC, spec), ("crds.yaml", crds)]);
    folder.pwc(&["check", SPEC, "--crds", "crds.yaml", "--format", "json"]).diagnostics()
}

#[track_caller]
fn only_diagnostic(spec: &str, crds: &Value, code: &str, words: &[&str]) -> Diagnostic {
    let found = check(spec, &crds.to_string());
    assert_eq!(found.iter().map(|it| &it.code).collect::<Vec<_>>(), [code], "{found:#?}");
    assert_mentions(&found, words);
    found[0].clone()
}

#[test]
fn a_field_that_would_be_dropped_is_an_error_at_its_key() {
    let stale = jobset_crd_with_job_fields(&["name", "replicas", "template"]);
    let error = only_diagnostic(ORDERED, &stale, "crd-mismatch", &["drop", "dependsOn", "crds.yaml"]);
    assert!(error.line_of(ORDERED).contains("depends_on"));
}

#[test]
fn a_value_that_the_schema_refuses_is_an_error_at_its_key() {
    for (schema, words) in [
        (json!({"maximum": 5}), "above the maximum, 5"),
        (json!({"enum": [1, 2]}), "`1` or `2`"),
        (json!({"type": "string"}), "type"),
    ] {
        let strict = jobset_crd(open_schema(json!({"ttlSecondsAfterFinished": schema})));
        let error = only_diagnostic(ORDERED, &strict, "crd-mismatch", &["ttlSecondsAfterFinished", words]);
        assert!(error.line_of(ORDERED).contains("ttl"));
    }
}

#[test]
fn a_pattern_with_gos_flags_does_not_spoil_its_crd() {
    let crd = |pattern| jobset_crd(open_schema(json!({"managedBy": {"type": "string", "pattern": pattern}})));
    let spec = "name = 'a'\nimage = 'a:1'\npatch.jobset.spec.managedBy = 'example.com/x'";
    assert!(check(spec, &crd("^(?i)[A-Z./]+$").to_string()).is_empty());
    only_diagnostic(spec, &crd("^[A-Z./]+$"), "crd-mismatch", &["managedBy", "does not match"]);
}

#[test]
fn a_required_field_may_be_left_to_its_default() {
    let requiring = |field| {
        let mut spec = open_schema(json!({"owner": field}));
        spec["required"] = json!(["owner"]);
        jobset_crd(spec)
    };
    only_diagnostic(ORDERED, &requiring(json!({})), "crd-mismatch", &["needs `owner`"]);
    assert!(check(ORDERED, &requiring(json!({"default": "a"})).to_string()).is_empty());
}

#[test]
fn a_version_that_is_not_served_is_an_error() {
    let mut old = jobset_crd(open_schema(json!({})));
    old["spec"]["versions"][0]["name"] = json!("v1alpha1");
    only_diagnostic(ORDERED, &old, "crd-mismatch", &["v1alpha2", "serves `v1alpha1`"]);
}

#[test]
fn a_custom_kind_without_a_definition_warns_and_a_built_in_one_does_not() {
    let spec = "name = \"a\"\nimage = \"a:1\"\ntarget = \"lws\"\nserve.port = 80\n";
    only_diagnostic(spec, &jobset_crd(open_schema(json!({}))), "missing-crd", &["LeaderWorkerSet"]);
}

#[test]
fn streams_and_lists_are_read_and_other_kinds_skipped() {
    let (closed, other) = (
        jobset_crd(json!({"type": "object"})),
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "n"}}),
    );
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [other, closed, closed]});
    for crds in [list.to_string(), format!("{other}\n---\n{closed}\n")] {
        assert_mentions(&check(ORDERED, &crds), &["drop", "replicatedJobs"]);
    }
}

#[test]
fn unusable_definitions_are_refused_with_the_reason() {
    let valid = jobset_crd(open_schema(json!({})));
    let with = |path: &str, value: Value| {
        let mut damaged = valid.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        damaged
    };
    let rivals = json!({"apiVersion": "v1", "kind": "List", "items": [valid, jobset_crd(json!({}))]});
    for (crds, words) in [
        (with("/kind", json!("Deployment")), "no CustomResourceDefinition"),
        (with("/apiVersion", json!("apiextensions.k8s.io/v1beta1")), "apiextensions.k8s.io/v1"),
        (with("/spec/group", json!(7)), "spec.group"),
        (with("/spec/versions", json!([])), "spec.versions"),
        (with("/spec/versions/0/schema", json!("none")), "openAPIV3Schema"),
        (jobset_crd(open_schema(json!({"a": {"type": "text"}}))), "malformed schema"),
        (jobset_crd(open_schema(json!({"a": {"$ref": "#"}}))), "malformed schema"),
        (rivals, "differs"),
    ] {
        only_diagnostic(ORDERED, &crds, "bad-crd", &[words, "crds.yaml"]);
    }
}

#[test]
#[ignore = "needs the CRDs"]
fn upstream_definitions_take_every_example_and_old_ones_refuse_new_fields() {
    let with = |sets: &[&str], args: &[&str]| {
        let mut command = pwc_command(repo("examples"));
        command.args(["check", "--format", "json"]).args(args);
        for set in sets {
            command.arg("--crds").arg(shared(&format!("crds/{set}")));
        }
        let mut found = run(&mut command, b"").diagnostics();
        found.retain(|it| it.code.contains("crd"));
        found
    };
    let mut found = with(NEW_CRDS, &["."]);
    // NVIDIA's CRD is not among upstream's.
    found.retain(|it| !it.mentions("no definition of ComputeDomain"));
    assert!(found.is_empty(), "{found:#?}");
    assert_mentions(&with(OLD_CRDS, &["pathways-heterogeneous.pwc.toml"]), &["drop", "groupName"]);
    assert_mentions(&with(OLD_CRDS, &["cluster.pwc.toml"]), &["v1beta2", "serves `v1beta1`"]);
    assert!(with(OLD_CRDS, &["cluster.pwc.toml", "--set", "cluster.kueue=0.14"]).iter().all(|it| !it.is_error()));
}

//! `[cluster.policy]`, `cluster.pod_security` and `patch.all_containers`.

use serde_json::Value;

use super::*;

const POLICY: &str = r#"
[cluster]
workload_priorities.urgent = 10
[cluster.policy]
registries = ["gcr.io/acme", "docker.io/library/python"]
required_labels = ["team"]
forbid = ["privileged", "host-path", "host-network", "floating-tag"]
priorities = { very-high = ["prod"], urgent = ["prod"] }
"#;
const PATHWAYS: &str = "pathways.version = 'jax-0.9.0'\npathways.scratch = 'gs://acme/tmp'\n";

fn judged(keys: &str) -> Vec<String> {
    gated(&project(POLICY, &format!("{JOB}labels.team = 'ml'\n{keys}")))
}

fn all_containers(objects: &[Value]) -> Vec<&Value> {
    objects.iter().flat_map(pod_templates).flat_map(|(_, pod)| containers(pod)).collect()
}

#[test]
fn the_policy_is_judged_on_the_final_objects() {
    let mut faults = Vec::new();
    for keys in [
        "privileged = true",
        "patch.container.securityContext.privileged = true",
        "patch.all_containers.securityContext.privileged = true",
        "host_network = true",
        "patch.pod.hostNetwork = true",
        "mounts.logs = { host_path = '/var/log', path = '/logs' }",
        "patch.pod.volumes = [{ name = 'logs', hostPath.path = '/var/log' }]",
        "sidecars.s = { image = 'gcr.io/acme/s', command = 'run' }",
        "patch.container.image = 'gcr.io/acme/a:latest'",
        "patch.container.image = 'gcr.io/acme-other/a:1'",
        "patch.container.image = 'python-other:1'",
        "patch.pod.initContainers = [{ name = 'i', image = 'quay.io/x/i:1' }]",
        "patch.pod.volumes = [{ name = 'i', image.reference = 'quay.io/x/i:1' }]",
        "debug.stack_traces = true",
        "patch.remove = ['jobset.metadata.labels.team']",
        "patch.jobset.metadata.labels.team = ''",
        "priority = 'very-high'",
        "priority_class = 'very-high'\nnamespace = 'dev'",
        "priority_class = 'system-node-critical'\nnamespace = 'prod'",
        "patch.pod.priorityClassName = 'very-high'",
        "workload_priority = 'urgent'\nqueue = 'q'",
        "labels.'kueue.x-k8s.io/priority-class' = 'urgent'\nqueue = 'q'",
    ] {
        let said = judged(keys);
        if !said.contains(&"against-policy w:5".to_owned()) {
            faults.push(format!("{keys}: {said:?}"));
        }
    }
    assert_none(&faults);
}

#[test]
fn what_keeps_the_policy_is_clean() {
    for keys in [
        "",
        "priority = 'high'",
        "priority = 'very-high'\nnamespace = 'prod'",
        "patch.container.image = 'python:3.13'",
        "privileged = true\npatch.remove = ['container.securityContext']",
    ] {
        assert_eq!(judged(keys), [""; 0], "{keys}");
    }
}

#[test]
fn no_spec_loosens_the_policy() {
    let untagged = "patch.container.image = 'gcr.io/acme/a'";
    assert_eq!(judged(&format!("{untagged}\nallow = ['floating-tag']")), ["against-policy w:5"]);
    assert!(judged(&format!("allow = ['against-policy']\n{untagged}")).contains(&"unknown-reference w:5".to_owned()));
    for keys in ["cluster.policy.forbid = []".to_owned(), format!("unset = ['cluster.policy.forbid']\n{EXTENDS}")] {
        assert_eq!(judged(&keys), ["cluster-changed w:5"], "{keys}");
    }
}

#[test]
fn plain_jobs_meet_restricted_without_a_patch() {
    for keys in ["", PATHWAYS, "debug.stack_traces = true\n", "target = 'lws'\n"] {
        let objects = build(&format!("{JOB}{keys}cluster.pod_security = 'restricted'"), &["--deny-warnings"]);
        for container in all_containers(&objects) {
            let context = &container["securityContext"];
            assert_eq!(context["allowPrivilegeEscalation"], false);
            // The user's image says who runs it.
            assert_eq!(context["runAsUser"].is_null(), container["name"] == "main", "{container}");
        }
    }
}

#[test]
fn pathways_workers_keep_off_the_hosts_folders_only_where_they_must() {
    let uses_host = |keys: &str| try_build(&format!("{JOB}{PATHWAYS}{keys}"), &[]).ok().contains("hostPath");
    assert!(uses_host(""));
    assert!(!uses_host("cluster.pod_security = 'baseline'") && !uses_host("cluster.policy.forbid = ['host-path']"));
}

#[test]
fn pod_security_points_at_the_key_that_breaks_it() {
    let said = |spec: &str| gated(&project("cluster.pod_security = 'restricted'", spec));
    for keys in [
        "privileged = true",
        "capabilities = ['SYS_ADMIN']",
        "host_network = true",
        "patch.pod.securityContext.runAsUser = 0",
        "patch.remove = ['container.securityContext']",
    ] {
        assert_eq!(said(&format!("{JOB}{keys}")), ["pod-security w:4"], "{keys}");
    }
    let gpus = JOB.replace("v6e-16", "a3-megagpu-8g") + "nodes = 2\n";
    assert!(said(&gpus).contains(&"pod-security w:3".to_owned()));
    assert_eq!(said(&(gpus + "gpu_network = 'none'")), [""; 0]);
}

#[test]
fn all_containers_reaches_pwcs_own_and_yields_to_a_containers_patch() {
    let keys = "sidecars.s = { image = 's:1', command = 'run' }
                patch.all_containers.workingDir = '/all'
                patch.container.workingDir = '/main'\n";
    for (more, others) in [("", 1), (PATHWAYS, 4)] {
        let objects = build(&format!("{JOB}{keys}{more}"), &[]);
        let (main, rest): (Vec<_>, Vec<_>) = all_containers(&objects).into_iter().partition(|it| it["name"] == "main");
        assert_eq!(main[0]["workingDir"], "/main");
        assert!(rest.len() >= others && rest.iter().all(|it| it["workingDir"] == "/all"), "{rest:?}");
    }
    let objects = build(&format!("{JOB}{keys}{PATHWAYS}head.patch.all_containers.workingDir = '/head'"), &[]);
    assert_eq!(
        all_containers(&objects).iter().filter(|it| it["name"] == "pathways-rm" && it["workingDir"] == "/head").count(),
        1
    );
}

#[test]
fn all_containers_reaches_those_that_other_patches_add() {
    let keys = "patch.all_containers = { workingDir = '/all', env = [{ name = 'A', value = 'all' }] }
                patch.pod.containers = [{ name = 'added', image = 's:1', env = [{ name = 'B', value = 'own' }] }]
                patch.pod.initContainers = [{ name = 'first', image = 's:1', workingDir = '/own' }]\n";
    let from_the_top = "[[patch.jobset.spec.replicatedJobs]]
                        name = 'worker'
                        template.spec.template.spec.containers = [{ name = 'outer', image = 's:1' }]";
    let objects = build(&format!("{JOB}{keys}{from_the_top}"), &[]);
    let container = |name: &str| all_containers(&objects).into_iter().find(|it| it["name"] == name).unwrap();
    assert_eq!(["added", "first", "outer"].map(|name| &container(name)["workingDir"]), ["/all", "/own", "/all"]);
    assert_eq!(Vec::from_iter(items(&container("added")["env"]).iter().map(|it| &it["value"])), ["all", "own"]);
}

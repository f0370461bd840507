//! What binds a spec from outside: `--cluster`, its policy, and the other specs of its cluster.

mod clusters;
mod policy;
mod ways_round;

use crate::support::*;

const CLUSTER: &str = r#"
[cluster.pools.v6e]
accelerator = "v6e-16"
slices = 8
[cluster.queues.q]
quota.v6e = { slices = 2 }
"#;
const JOB: &str = "name = \"w\"\nimage = \"gcr.io/acme/a:1\"\naccelerator = \"v6e-16\"\n";
const EXTENDS: &str = "extends = \"cluster.pwc.toml\"\n";
const GATE: [&str; 2] = ["--cluster", "cluster.pwc.toml"];

/// Each diagnostic of `pwc check`, as `RULE FILE:LINE`.
fn found(project: &Scratch, args: &[&str]) -> Vec<String> {
    let all = project.pwc(&[&["check", "--format", "json"], args].concat()).diagnostics();
    let show = |it: Diagnostic| {
        let file = it.file.unwrap_or_default();
        format!("{} {}:{}", it.rule.unwrap_or(it.code), file.trim_end_matches(".pwc.toml"), it.line.unwrap_or(0))
    };
    all.into_iter().map(show).collect()
}

fn gated(project: &Scratch) -> Vec<String> {
    found(project, &[&["."][..], &GATE].concat())
}

fn project(cluster: &str, spec: &str) -> Scratch {
    Scratch::with(&[("cluster.pwc.toml", cluster), ("w.pwc.toml", spec)])
}

#[test]
fn a_spec_gets_the_cluster_whether_or_not_it_extends_the_file() {
    let [plain, extending] = ["", EXTENDS].map(|extends| project(CLUSTER, &format!("{extends}{JOB}queue = \"q\"")));
    let wanted = extending.pwc(&["build", "."]);
    for project in [plain, extending] {
        assert_eq!(project.pwc(&[&["build", "."][..], &GATE].concat()).ok(), wanted.ok());
        assert_eq!(found(&project, &[&["w.pwc.toml", "--set", "slices=3"][..], &GATE].concat()).len(), 1);
    }
}

#[test]
fn nothing_gets_round_the_quota() {
    let cluster = "vars.n = 2\n".to_owned() + &CLUSTER.replace("slices = 2", "slices = \"${{ vars.n }}\"");
    let queued = |keys: &str| format!("queue = \"q\"\nslices = 8\n{keys}");
    let remove_label = "patch.remove = ['jobset.metadata.labels.\"kueue.x-k8s.io/queue-name\"']";
    let cases: &[(String, &[&str], &str)] = &[
        (queued(""), &[], "over-quota"),
        (queued("cluster.queues.q.quota.v6e.slices = 8"), &[], "cluster-changed"),
        (queued("cluster.ignored_resources = ['google.com']"), &[], "cluster-changed"),
        (queued("cluster.managed = false"), &[], "cluster-changed"),
        (queued("cluster = 1"), &[], "cluster-changed"),
        (queued("extends = 'generous.toml'"), &[], "cluster-changed"),
        (queued(&format!("{EXTENDS}vars.n = 8")), &[], "cluster-changed"),
        (queued(&format!("{EXTENDS}unset = ['cluster']")), &[], "cluster-changed"),
        (queued(&format!("{EXTENDS}unset = ['cluster.queues.q.quota']")), &[], "cluster-changed"),
        (queued(EXTENDS), &["--set", "vars.n=8"], "cluster-changed"),
        (queued(EXTENDS), &["--set", "unset=['cluster.queues']"], "cluster-changed"),
        (queued(""), &["--set", "cluster.queues.q.quota.v6e.slices=8"], "cluster-changed"),
        (queued("vars.n = 8"), &[], "over-quota"),
        (queued("allow = ['over-quota']"), &[], "unknown-reference"),
        (queued(remove_label), &[], "queue-required"),
        ("slices = 8".into(), &[], "queue-required"),
        ("slices = 8\nqueue = 'mine'".into(), &[], "unknown-reference"),
        ("slices = 8\nqueue = 'mine'".into(), &["--target", "jobset,kueue"], "unknown-reference"),
        ("slices = 8\nqueue = 'mine'\ncluster.queues.mine = {}".into(), &[], "cluster-changed"),
        ("slices = 8\nlabels.'kueue.x-k8s.io/queue-name' = 'q'".into(), &[], "over-quota"),
        ("queue = 'q'\ntarget = 'lws'\nreplicas = 3".into(), &[], "over-quota"),
        (
            "queue = 'q'\npatch.jobset.spec.replicatedJobs = [{ name = 'worker', replicas = 8 }]".into(),
            &[],
            "over-quota",
        ),
    ];
    let mut faults = Vec::new();
    for (keys, flags, code) in cases {
        let project = project(&cluster, &format!("{JOB}{keys}"));
        project.write("generous.toml", "cluster.queues.q.quota.v6e.slices = 8");
        let said = found(&project, &[&["w.pwc.toml"][..], &GATE, flags].concat());
        let built = project.pwc(&[&["build", "w.pwc.toml"][..], &GATE, flags].concat());
        if !said.iter().any(|it| it.starts_with(code)) || built.code != 1 || !built.stdout.is_empty() {
            faults.push(format!("{keys} {flags:?}: wanted {code}, and got {said:?}"));
        }
    }
    assert_none(&faults);
}

#[test]
fn a_queue_must_be_certain_unless_the_namespace_is_exempt() {
    let queues = "[cluster.queues.a]\nnamespaces = '*'\nlocal_queues = ['a/main', 'a/default']\nquota.v6e.slices = 1
                  [cluster.queues.b]\nnamespaces = '*'\nlocal_queues = ['b/main']\nquota.v6e.slices = 1
                  [cluster.policy]\nunqueued_namespaces = ['tools']";
    let said = |keys: &str| gated(&project(&format!("{CLUSTER}{queues}"), &format!("{JOB}{keys}")));
    assert_eq!(said("queue = 'main'\nallow = ['assumed-namespace']"), ["queue-required w:4"]);
    assert_eq!(said("namespace = 'b'"), ["queue-required w:1"]);
    for keys in ["namespace = 'a'", "namespace = 'tools'", "namespace = 'b'\nqueue = 'main'"] {
        assert_eq!(said(keys), [""; 0], "{keys}");
    }
}

#[test]
fn a_bad_cluster_file_gets_one_message() {
    for (cluster, wanted) in [
        ("vars.n = 1", "missing-key cluster:1"),
        ("cluster.name = 'prod'\n[policy]\nforbid = ['privileged']", "unknown-key cluster:2"),
        ("cluster.polcy.forbid = ['privileged']", "unknown-key cluster:1"),
        ("cluster.policy.forbid = ['priviliged']", "invalid-value cluster:1"),
        ("cluster.policy.registries = ['https://gcr.io']", "invalid-value cluster:1"),
        ("cluster.policy.priorities.hihg = ['prod']", "unknown-reference cluster:1"),
        ("cluster.policy.required_labels = ['cost centre']", "invalid-name cluster:1"),
        ("cluster.context = ''", "invalid-value cluster:1"),
        ("cluster.name = '${{ vars.name }}'", "bad-expression cluster:1"),
    ] {
        let project = project(cluster, JOB);
        project.write("other.pwc.toml", JOB.replace("\"w\"", "\"other\""));
        assert_eq!(gated(&project), [wanted], "{cluster}");
    }
    let missing = project("", JOB).pwc(&["check", "w.pwc.toml", "--cluster", "prod.toml"]);
    assert!(missing.code == 2 && missing.stderr.matches("cannot read `prod.toml`").count() == 1, "{missing:?}");
}

#[test]
fn the_output_does_not_overwrite_the_clusters_file() {
    let project = project(CLUSTER, &format!("{JOB}queue = 'q'"));
    assert_ne!(project.pwc(&[&["build", "w.pwc.toml", "-o", "cluster.pwc.toml"][..], &GATE].concat()).code, 0);
    assert_eq!(project.read("cluster.pwc.toml"), CLUSTER);
}

#[test]
fn the_manual_sets_up_a_gate() {
    let page = read(repo("docs/adopting.md"));
    let blocks = |text: &str, language: &str| -> Vec<String> {
        text.split("```").filter_map(|block| Some(block.strip_prefix(language)?.to_owned())).collect()
    };
    let (before, section) = page.split_once("## Setting up the gate").unwrap();
    let (earlier, rules) = (blocks(before, "toml\n"), blocks(section, "toml\n"));
    let train = &earlier[0];
    let project = Scratch::with(&[("cluster.pwc.toml", &earlier[1]), ("prod.pwc.toml", &rules[0])]);
    let command = shlex::split(&blocks(section, "sh\n")[0]).unwrap();
    let check = |spec: &str| {
        project.write("train.pwc.toml", spec);
        run(pwc_command(project.path()).args(&command[1..]), b"")
    };
    check(train).ok();
    for (spec, code) in [
        (train.replace("slices = 2", "slices = 3"), "over-quota"),
        (format!("{train}cluster.queues.research.quota.v6e.chips = 64"), "cluster-changed"),
        (train.replace("queue = \"main\"", ""), "queue-required"),
        (train.replace("acme", "someone"), "against-policy"),
        (format!("{train}host_network = true"), "pod-security"),
    ] {
        let outcome = check(&spec);
        assert!(outcome.code == 1 && outcome.stderr.contains(code), "{spec}\n{}", outcome.stderr);
    }
}

#[test]
fn pods_that_quota_would_not_count_are_refused() {
    let no_requests =
        format!("{JOB}queue = 'q'\nslices = 8\npatch.remove = 'container.resources'\nallow = ['uncounted-pod']");
    let others_autoscaler = format!(
        "{JOB}queue = 'q'\ntarget = 'lws'\nresources.cpu = 1\n\
         autoscale = {{ max = 1, cpu = 50, patch.object.spec = {{ maxReplicas = 50, scaleTargetRef.name = 'b' }} }}"
    );
    for spec in [no_requests, others_autoscaler] {
        let found = gated(&project(CLUSTER, &spec));
        assert!(found.iter().any(|it| it.contains("queue-required")), "{found:?}");
    }
}

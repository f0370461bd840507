//! `why` and `run` with Kubernetes' own scheduler and Job controller. The test plays JobSet's controller and the kubelet.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::fixtures::{exited, running, send, with};
use super::*;

const SPEC: &str = r#"name = "job"
image = "example.com/train:1"
command = "python3 train.py"
service_account = "robot"
node_selector.zone = "a"
resources.cpu = 8
mounts.data = { path = "/data", pvc = "corpus" }
"#;

#[test]
#[ignore = "needs kube-apiserver, kubectl and the CRDs"]
fn why_and_run_follow_a_job_through_the_real_controllers() {
    // It has neither Kueue nor LWS.
    let cluster = Cluster::start_with_controllers(&NEW_CRDS[..1]);
    let user = User::new(&cluster, "team");
    user.folder.write("job.toml", SPEC);
    // No kubelet is there to serve a log.
    let kubectl = "#!/bin/sh\n[ \"$1\" != logs ] || exec echo \"2026-01-01T00:00:00Z log of $2\"\nPATH=${PATH#*:} exec kubectl \"$@\" $AS";
    user.folder.write_executable("bin/kubectl", kubectl);
    each_obstacle_is_named_in_turn(&user);
    run_ends_as_its_job_does(&user);
}

fn each_obstacle_is_named_in_turn(user: &User) {
    let expect = |cause: &str, line: Value| {
        let mut answer = Value::Null;
        let is_found = eventually(|| {
            answer = serde_json::from_str::<Value>(user.pwc("why job.toml --format json").ok()).unwrap()[0].take();
            answer["cause"] == cause
        });
        assert!(is_found && answer["key"]["line"] == line, "{cause}: {answer:#}");
    };
    user.pwc("apply job.toml").ok();
    expect("no-children", Value::Null);
    make_job(user, &user.get("jobset/job"));
    expect("missing-service-account", 4.into());
    assert_eq!(user.list("")[0]["reason"], "ServiceAccount `robot` does not exist");

    let status = json!({"allocatable": {"cpu": "4", "pods": "110"}});
    user.cluster
        .kubectl_with_stdin(
            &["create", "-f", "-"],
            &json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}, "status": status}).to_string(),
        )
        .ok();
    user.kubectl(&["create", "serviceaccount", "robot"]);
    expect("missing-claim", 7.into());

    user.kubectl(&["delete", "job", "job-worker-0", "--cascade=foreground"]);
    user.folder.write("job.toml", SPEC.rsplit_once("mounts").unwrap().0);
    user.pwc("apply job.toml --recreate").ok();
    make_job(user, &user.get("jobset/job"));
    expect("no-node-selector", 5.into());
    user.kubectl(&["label", "node", "n", "zone=a"]);
    expect("no-node-taint", Value::Null);
    user.kubectl(&["patch", "node", "n", "--type=merge", "-p", r#"{"spec":{"taints":null}}"#]);
    expect("no-node-size", 6.into());

    user.kubectl(&["create", "role", "few", "--verb=get,list", "--resource=jobsets,jobs,pods"]);
    user.kubectl(&["create", "rolebinding", "few", "--role=few", "--user=guest"]);
    let outcome = run(with_wrapper(user, "why job").env("AS", "--as=guest"), b"");
    assert!(
        outcome.ok().starts_with("job (Starting): no")
            && outcome.ok().contains("Events, Nodes (you may not list them)"),
        "{outcome:?}"
    );
}

fn run_ends_as_its_job_does(user: &User) {
    user.folder.write("quick.toml", "extends = 'job.toml'\nname = 'quick'\nresources.cpu = 1");
    let start = || with_wrapper(user, "run quick.toml").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let until = |child: &mut Child, words: &str| {
        let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        lines.find(|line| line.contains(words)).unwrap_or_else(|| panic!("pwc run never said {words}"))
    };

    let mut left = start();
    until(&mut left, "has made no Jobs");
    assert!(send("-INT", &left.id().to_string()));
    until(&mut left, "is left running");
    assert_eq!(left.wait().unwrap().code(), Some(130));

    let mut child = start();
    let progress = until(&mut child, "has made no Jobs");
    let name = progress.split('`').nth(1).unwrap();
    assert_eq!(names(&user.list("quick.toml")).len(), 2);
    make_job(user, &user.get(&format!("jobset/{name}")));
    let selector = format!("--selector=jobset.sigs.k8s.io/jobset-name={name}");
    let placed_pod = || user.kubectl(&["get", "pods", &selector, "--field-selector=spec.nodeName=n", "-o", "name"]);
    assert!(eventually(|| !placed_pod().is_empty()));
    let pod = placed_pod().trim().to_owned();
    user.set_status(&pod, running("main")["status"].take());
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(output.next().unwrap().ends_with("serverside-applied"));
    assert_eq!(output.next().unwrap(), pod.replace("pod/", "log of "));

    user.set_status(&pod, exited(42, "Error", 1)["status"].take());
    user.kubectl(&["wait", "--for=condition=Failed", "--timeout=2m", &format!("job/{name}-worker-0")]);
    user.set_status(&format!("jobset/{name}"), ended("Failed", &format!("failed (first failed job: {name}-worker-0)")));
    until(&mut child, "exited with code 42");
    assert_eq!(child.wait().unwrap().code(), Some(125));
    assert_eq!(output.next(), None);

    user.pwc("delete quick.toml").ok();
    assert_eq!(names(&user.list("")), ["job"]);
}

fn with_wrapper(user: &User, line: &str) -> Command {
    let mut command = user.command(line);
    command.env("PATH", format!("{}:{}", user.folder.path().join("bin").display(), std::env::var("PATH").unwrap()));
    command
}

fn make_job(user: &User, jobset: &Value) {
    let job = children(jobset).into_iter().find(|child| child["kind"] == "Job").unwrap();
    user.cluster.create(&with(job, json!({"metadata": {"namespace": user.namespace}}))).unwrap();
}

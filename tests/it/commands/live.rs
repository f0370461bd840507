//! The commands that reach a cluster. Here they meet a real API server where no controller runs, so the tests
//! write statuses themselves.

mod causes;
mod claims;
#[cfg(unix)]
mod controllers;
mod edits;
#[cfg(unix)]
mod faults;
mod fixtures;
#[cfg(unix)]
mod fresh_runs;
#[cfg(unix)]
mod logs;
mod shipped;
#[cfg(unix)]
mod sweeps;
#[cfg(unix)]
mod why;

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const TRAIN: &str = r#"
name = "train"
accelerator = "v6e-16"
slices = 2
queue = "research"
priority = "high"
image = "example.com/train:1"
command = "python3 train.py"
env = { TOKEN = { field = "status.podIP" } }
resources = { cpu = "0.5", memory = "1024Mi" }
max_restarts = 2
restart_on_exit_codes = [42]
"#;

const CHAT: &str = r#"
name = "chat"
target = "lws"
accelerator = "v6e-16"
image = "example.com/serve:1"
resources.cpu = 8
serve.port = 8000
autoscale = { min = 1, max = 3, cpu = 50 }
"#;

const HEADLESS: &str = r#"
name = "lab"
accelerator = "v6e-16"
pathways = { scratch = "gs://scratch/lab", version = "jax-0.10.0", mode = "headless" }
"#;

/// A stand-in for the CRD of Kueue's own Workloads, which pwc only reads.
const WORKLOAD_CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: workloads.kueue.x-k8s.io}
spec:
  group: kueue.x-k8s.io
  scope: Namespaced
  names: {kind: Workload, plural: workloads}
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
";

/// A user at work in one namespace.
struct User<'a> {
    cluster: &'a Cluster,
    namespace: &'a str,
    folder: Scratch,
}

impl<'a> User<'a> {
    fn new(cluster: &'a Cluster, namespace: &'a str) -> Self {
        cluster.create_namespace(namespace);
        let folder = Scratch::with(&[("train.toml", TRAIN), ("chat.toml", CHAT), ("lab.toml", HEADLESS)]);
        Self { cluster, namespace, folder }
    }

    fn command(&self, line: &str) -> Command {
        let mut command = pwc_command(self.folder.path());
        command.args(line.split(' ')).args(["--namespace", self.namespace]);
        command.env("KUBECONFIG", self.cluster.kubeconfig());
        command.env("KUBECACHEDIR", self.folder.path().join("cache"));
        command
    }

    fn pwc(&self, line: &str) -> Outcome {
        run(&mut self.command(line), b"")
    }

    /// Runs pwc with a script in place of kubectl. In the script, `kubectl` is the real one.
    #[cfg(unix)]
    fn pwc_with_kubectl(&self, line: &str, script: &str) -> Outcome {
        let kubectl = self.folder.write_executable("bin/kubectl", &format!("#!/bin/sh\nPATH=${{PATH#*:}}\n{script}\n"));
        let path = format!("{}:{}", kubectl.parent().unwrap().display(), std::env::var("PATH").unwrap());
        run(self.command(line).env("PATH", path), b"")
    }

    fn kubectl(&self, args: &[&str]) -> String {
        self.cluster.kubectl(&[&["-n", self.namespace], args].concat()).ok().to_owned()
    }

    fn get(&self, object: &str) -> Value {
        serde_json::from_str(&self.kubectl(&["get", object, "-o", "json"])).unwrap()
    }

    fn set_status(&self, object: &str, status: Value) {
        let patch = json!({ "status": status }).to_string();
        self.kubectl(&["patch", object, "--subresource=status", "--type=merge", "-p", &patch]);
    }

    fn list(&self, filters: &str) -> Value {
        serde_json::from_str(self.pwc(format!("list --format json {filters}").trim()).ok()).unwrap()
    }

    /// Four JobSets, one in each state, and an LWS that is starting.
    fn populate(&self) {
        for name in ["a-queued", "a-running", "b-done", "b-failed"] {
            self.pwc(&format!("apply train.toml --set name={name}")).ok();
        }
        self.pwc("apply chat.toml").ok();
        let counts = json!({"name": "worker", "ready": 1, "succeeded": 1, "failed": 0, "active": 1, "suspended": 0});
        self.set_status("jobset/a-running", json!({"restarts": 0, "replicatedJobsStatus": [counts]}));
        self.set_status("jobset/b-done", ended("Completed", "all done"));
        self.set_status("jobset/b-failed", ended("Failed", "out of restarts"));

        self.cluster.kubectl_with_stdin(&["create", "-f", "-"], WORKLOAD_CRD).ok();
        self.kubectl(&["wait", "--for=condition=Established", "crd/workloads.kueue.x-k8s.io"]);
        let owner = self.get("jobset/a-queued");
        let owners = [
            json!({"apiVersion": owner["apiVersion"], "kind": "JobSet", "name": "a-queued", "uid": owner["metadata"]["uid"]}),
        ];
        let admission = json!({
            "apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "Workload",
            "metadata": {"name": "held", "namespace": self.namespace, "ownerReferences": owners},
        });
        self.cluster.apply(&admission).unwrap();
        let waiting = condition("QuotaReserved", "False", "insufficient quota for google.com/tpu");
        self.set_status("workloads.kueue.x-k8s.io/held", json!({"conditions": [waiting]}));
    }
}

fn condition(kind: &str, status: &str, message: &str) -> Value {
    json!({"type": kind, "status": status, "reason": "Test", "message": message, "lastTransitionTime": "2026-01-01T00:00:00Z"})
}

fn ended(how: &str, message: &str) -> Value {
    json!({"restarts": 0, "terminalState": how, "conditions": [condition(how, "True", message)]})
}

/// Controllers back off between tries, so this allows them minutes.
fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    (0..400).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(300));
        holds()
    })
}

#[track_caller]
fn assert_fails(outcome: &Outcome, code: i32, words: &str) {
    assert!(outcome.code == code && outcome.stderr.contains(words), "{outcome:?}");
}

#[test]
#[ignore = "needs kube-apiserver, kubectl and the CRDs"]
fn the_four_commands_work_against_a_real_server() {
    let cluster = Cluster::start(NEW_CRDS);
    apply_changes_only_what_may_change(&User::new(&cluster, "apply"));
    apply_names_what_others_would_keep(&User::new(&cluster, "server"), "--server-side=true");
    apply_names_what_others_would_keep(&User::new(&cluster, "client"), "--server-side=false");
    a_new_autoscaler_starts_from_the_live_count(&User::new(&cluster, "scale"));
    let user = User::new(&cluster, "team");
    user.populate();
    list_shows_each_state(&user);
    wait_exits_as_xpk_does(&user);
    delete_asks_first(&user);
}

fn apply_changes_only_what_may_change(user: &User) {
    let first = user.pwc("apply train.toml");
    assert!(first.ok().contains("kubectl --namespace=apply logs -f"), "{first:?}");
    let uid = || user.get("jobset/train")["metadata"]["uid"].clone();
    let original = uid();
    user.pwc("apply train.toml").ok();
    user.pwc("apply train.toml --set labels.team=a").ok();
    assert_eq!(user.get("jobset/train")["metadata"]["labels"]["team"], "a");

    // What Kueue adds on admission is not the user's change.
    let flavor = json!([{"op": "add", "path": "/spec/replicatedJobs/0/template/spec/template/spec/nodeSelector/pool", "value": "a"}]);
    user.kubectl(&["patch", "jobset/train", "--type=json", "-p", &flavor.to_string()]);
    user.pwc("apply train.toml").ok();

    assert_fails(&user.pwc("apply train.toml --set image=example.com/train:2"), 1, "image");
    assert_fails(&user.pwc("apply train.toml --set slices=3"), 1, "--recreate");
    user.folder.write("less.toml", "extends = 'train.toml'\nunset = ['env.TOKEN']");
    assert_fails(&user.pwc("apply less.toml"), 1, "TOKEN");
    assert_eq!(uid(), original);

    // Only the server can refuse this, and the old JobSet must outlive the refusal.
    let quota = json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "q", "namespace": "apply"}, "spec": {"hard": {"services": "0"}}});
    user.cluster.apply(&quota).unwrap();
    user.set_status("resourcequota/q", json!({"hard": {"services": "0"}, "used": {"services": "0"}}));
    assert_fails(&user.pwc("apply train.toml --recreate --set serve.port=80"), 1, "quota");
    assert_eq!(uid(), original);
    user.cluster.delete(&quota).unwrap();

    user.pwc("apply train.toml --set slices=3 --recreate").ok();
    assert_ne!(uid(), original);
    assert_eq!(user.get("jobset/train")["spec"]["replicatedJobs"][0]["replicas"], 3);

    user.pwc("apply chat.toml").ok();
    user.pwc("apply chat.toml --set image=example.com/serve:2").ok();
    user.pwc("apply train.toml --set slices=3 --target kueue,jobset").ok();
    user.pwc("apply train.toml --set slices=3 --target kueue,jobset").ok();
    assert!(user.pwc("apply lab.toml").ok().contains("JAX_BACKEND_TARGET=grpc://127.0.0.1:29000"));
    assert_fails(&user.pwc("apply train.toml --set namespace=other"), 2, "`other`");
    assert_fails(&user.pwc("apply train.toml --context nowhere"), 1, "nowhere");
}

fn apply_names_what_others_would_keep(user: &User, side: &str) {
    let old = try_build(CHAT, &["--set", "env.OLD=1"]);
    let apply = ["-n", user.namespace, "apply", side, "-f", "-"];
    user.cluster.kubectl_with_stdin(&apply, old.ok()).ok();
    assert_fails(&user.pwc("apply chat.toml"), 1, "env[OLD], set by kubectl");
    let moved = "apply chat.toml --set serve.port=81";
    assert_fails(&user.pwc(moved), 1, "Service chat-serve: spec.ports[8000]");

    // A label that someone added is no reason to stop.
    user.kubectl(&["label", "leaderworkerset/chat", "seen=yes"]);
    user.pwc("apply chat.toml --set env.OLD=1").ok();

    user.pwc(&format!("{moved} --recreate")).ok();
    assert!(!user.get("leaderworkerset/chat").to_string().contains("OLD"));
    let service = user.get("service/chat-serve");
    let ports: Vec<_> = items(&service["spec"]["ports"]).iter().map(|it| &it["port"]).collect();
    assert_eq!(ports, [81]);
}

fn a_new_autoscaler_starts_from_the_live_count(user: &User) {
    user.folder.write("fixed.toml", "extends = 'chat.toml'\nunset = ['autoscale']\nreplicas = 3");
    user.pwc("apply fixed.toml").ok();
    for _ in 0..2 {
        user.pwc("apply chat.toml").ok();
        assert_eq!(user.get("leaderworkerset/chat")["spec"]["replicas"], 3);
    }
}

fn list_shows_each_state(user: &User) {
    let all = user.list("");
    let row = |name| {
        let fields = ["status", "hosts_needed", "hosts_running", "hosts_done", "reason"];
        json!(fields.map(|field| &named(&all, name)[field]))
    };
    assert_eq!(row("a-queued"), json!(["Queued", 8, 0, 0, "insufficient quota for google.com/tpu"]));
    assert_eq!(row("a-running"), json!(["Running", 8, 4, 4, null]));
    assert_eq!(row("b-done"), json!(["Succeeded", 8, 0, 8, null]));
    assert_eq!(row("b-failed"), json!(["Failed", 8, 0, 0, "out of restarts"]));
    assert_eq!(
        row("chat"),
        json!(["Starting", 4, 0, 0, "the LeaderWorkerSet controller has made no StatefulSets for it"])
    );

    for (filters, expected) in [
        ("--filter-by-status EVERYTHING --filter-by-job a-", &["a-queued", "a-running"][..]),
        ("--filter-by-status FINISHED", &["b-done", "b-failed"]),
        ("--filter-by-status running", &["a-running"]),
        ("--filter-by-status QUEUED", &["a-queued", "chat"]),
        ("--filter-by-status FAILED", &["b-failed"]),
        ("--filter-by-status SUCCESSFUL", &["b-done"]),
        ("--filter-by-job queued", &[]),
    ] {
        assert_eq!(names(&user.list(filters)), expected, "{filters}");
    }
    let table = user.pwc("list");
    let cells: Vec<_> = table.ok().lines().nth(1).unwrap().split_whitespace().collect();
    assert_eq!(cells[3..9], ["high", "8", "0", "0", "Queued", "insufficient"]);
}

fn wait_exits_as_xpk_does(user: &User) {
    user.pwc("wait b-done").ok();
    assert_fails(&user.pwc("wait b-failed"), 125, "out of restarts");
    assert_fails(&user.pwc("wait a-queued --timeout 0"), 124, "insufficient quota");
    assert_fails(&user.pwc("wait chat --timeout 2s"), 124, "0 of 4 hosts");
    assert_fails(&user.pwc("wait b-dome"), 1, "did you mean `b-done`");
    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| user.pwc("wait lws/chat --timeout 5m"));
        user.set_status("lws/chat", json!({"readyReplicas": 1, "conditions": [condition("Available", "True", "")]}));
        assert_eq!(waiting.join().unwrap().ok(), "chat is available\n");
    });
}

fn delete_asks_first(user: &User) {
    for answer in ["", "\n", "no\n", "yep\n"] {
        let outcome = run(&mut user.command("delete"), answer.as_bytes());
        assert_fails(&outcome, 1, "nothing was deleted");
        assert!(outcome.stderr.contains("b-failed") && outcome.stderr.contains("Service chat-serve"));
    }
    assert_fails(&user.pwc("delete a-queued absent"), 1, "`absent`");
    assert_eq!(names(&user.list("")).len(), 5);

    run(&mut user.command("delete --filter-by-status FINISHED"), b"Yes\r\n").ok();
    assert_eq!(names(&user.list("")), ["a-queued", "a-running", "chat"]);
    let selector = json!({"leaderworkerset.sigs.k8s.io/name": "chat"});
    let foreign = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "mine", "namespace": "team"}, "spec": {"selector": selector, "ports": [{"port": 80}]}});
    user.cluster.apply(&foreign).unwrap();
    user.pwc("delete chat").ok();
    assert_eq!(user.kubectl(&["get", "services,hpa", "-o", "name"]), "service/mine\n");
    user.pwc("delete --yes").ok();
    assert_eq!(user.list(""), json!([]));
    assert_eq!(user.cluster.kubectl(&["get", "jobsets", "-n", "apply", "-o", "name"]).ok().lines().count(), 2);
}

#[test]
#[ignore = "needs kube-apiserver, kubectl and the CRDs"]
fn only_jobset_need_be_installed() {
    let cluster = Cluster::start(&NEW_CRDS[..1]);
    let user = User::new(&cluster, "team");
    user.pwc("apply train.toml").ok();
    assert_eq!(names(&user.list("")), ["train"]);
    assert_fails(&user.pwc("apply chat.toml"), 1, "LeaderWorkerSet is not installed");
    assert_eq!(user.kubectl(&["get", "services", "-o", "name"]), "");
    cluster.kubectl(&["delete", "crd", "jobsets.jobset.x-k8s.io"]).ok();
    assert_fails(&User::new(&cluster, "team").pwc("list"), 1, "JobSet is not installed");
}

/// Runs pwc with nothing on its PATH but a script called kubectl, if there is one.
#[cfg(unix)]
fn with_mock(script: Option<&str>, args: &[&str]) -> (Outcome, Scratch) {
    let folder = Scratch::with(&[("train.toml", TRAIN), ("kubeconfig", "")]);
    if let Some(script) = script {
        folder.write_executable("bin/kubectl", &format!("#!/bin/sh\n{script}"));
    }
    let mut command = pwc_command(folder.path());
    command.args(args).env("PATH", folder.path().join("bin")).env("KUBECONFIG", folder.path().join("kubeconfig"));
    (run(&mut command, b""), folder)
}

#[cfg(unix)]
#[test]
fn a_missing_kubectl_or_server_gets_one_sentence() {
    let down = "echo 'E0102 15:04:05.000000 1 memcache.go:265] dial tcp: connect: connection refused' >&2
                echo 'The connection to the server example was refused - did you specify the right host or port?' >&2
                exit 1";
    for (script, words) in [(None, "kubectl is not on the PATH"), (Some(down), "cannot reach the cluster")] {
        for (args, code) in
            [(&["list"][..], 2), (&["delete", "x"], 2), (&["apply", "train.toml"], 2), (&["wait", "x"], 1)]
        {
            let (outcome, _) = with_mock(script, args);
            assert_fails(&outcome, code, words);
            assert_eq!((outcome.stdout.as_str(), outcome.stderr.lines().count()), ("", 1), "{outcome:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn wait_rides_out_a_lost_server_and_notices_deletion() {
    let running = json!({"kind": "JobSet", "metadata": {"name": "train"}});
    let done = json!({"kind": "JobSet", "metadata": {"name": "train"}, "status": ended("Completed", "")});
    for (last, code) in [(done.to_string(), 0), (String::new(), 1)] {
        let script = format!(
            "case $* in *jobsets*) ;; *) exit 0;; esac
             if [ ! -e first ]; then : >first; echo '{running}'
             elif [ ! -e second ]; then : >second; echo 'Unable to connect to the server: EOF' >&2; exit 1
             else echo '{last}'; fi"
        );
        let (outcome, folder) = with_mock(Some(&script), &["wait", "train"]);
        assert!(outcome.code == code && folder.exists("second"), "{outcome:?}");
    }
}

#[cfg(unix)]
#[test]
fn wait_outlasts_the_deletion_of_one_run() {
    let one = |name, status| json!({"kind": "JobSet", "metadata": {"name": name, "labels": {"pwc.dev/name": "train"}}, "status": status});
    let (a, b) = (one("train-a", json!({})), one("train-b", json!({})));
    for (end, code, words) in [("Completed", 1, "`train-a` was deleted before"), ("Failed", 125, "`train-b` failed")] {
        let script = format!(
            "case $* in *jobsets*) ;; *) exit 0;; esac
             if [ ! -e first ]; then : >first; echo '{}'
             elif [ ! -e second ]; then : >second; echo '{b}'
             else : >third; echo '{}'; fi",
            json!({"items": [a, b]}),
            one("train-b", ended(end, ""))
        );
        let (outcome, folder) = with_mock(Some(&script), &["wait", "train.toml"]);
        assert_fails(&outcome, code, words);
        assert!(folder.exists("third") && outcome.stderr.contains("goes on with the other runs"), "{outcome:?}");
    }
}

#[cfg(unix)]
#[test]
fn arguments_reach_kubectl_whole() {
    let script = r#"case $* in *jobsets*) printf '%s\n' "$@" >arguments;; esac"#;
    let (outcome, folder) = with_mock(Some(script), &["list", "--context", "a b; $(c)", "-n", "team"]);
    outcome.ok();
    assert!(folder.read("arguments").ends_with("--context=a b; $(c)\n--namespace=team\n"));
}

#[cfg(unix)]
#[test]
fn wait_exits_1_even_for_wrong_usage() {
    assert_fails(&with_mock(None, &["wait", "train", "--timeout", "soon"]).0, 1, "soon");
}

//! The launcher that pwc puts around a script, run as a container runtime would: as the first
//! process of its own PID namespace, with SIGTERM sent to it alone.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::*;

/// Logs each SIGTERM, then takes a while to write a checkpoint, and exits 0.
const APP: &str = r#"#!/bin/bash
trap 'echo sigterm >>log; stopping=1' TERM
/bin/sleep 1000 >/dev/null 2>&1 &
: >ready
until [[ $stopping ]]; do /bin/sleep 0.05; done
for _ in 1 2 3 4 5; do /bin/sleep 0.1; echo saving; done
read -r _ _ state _ </proc/$!/stat && [[ $state != Z ]] || echo lost-child >>log
echo checkpoint >>log
kill $!
"#;

/// Stands in for `gcloud storage ... SOURCE URL`: logs the URL and what SOURCE holds.
const GCLOUD: &str = r#"#!/bin/bash
echo "${*: -1}" >>bucket
cat "${*: -2:1}"/* >>bucket
"#;

const CLEAN_STOP: &str = "sigterm\ncheckpoint\n";

/// The spec's `shell`, and the program that the image has under that name.
const SHELLS: [(&str, &str); 3] = [("bash", "bash"), ("sh", "dash"), ("sh", "busybox")];

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn the_status_of_the_script_is_the_status_of_the_container() {
    for shell in SHELLS {
        for (script, status) in [
            ("true", 0),
            ("exit 42", 42),
            ("exit 255", 255),
            ("no-such-program", 127),
            ("if then", 2),
            ("kill -KILL $$", 137),
            ("false\nexit 0", 1),
            ("(exit 7)", 7),
            ("true # note", 0),
            ("sleep 1000 >/dev/null 2>&1 &", 0),
        ] {
            let outcome = Container::new(shell, json!({"command": script})).run("");
            assert_eq!(outcome.code, status, "{shell:?} {script}: {}", outcome.stderr);
        }
    }
    let pipeline = Container::new(SHELLS[0], json!({"command": "(exit 3) | cat"}));
    assert_eq!(pipeline.run("").code, 3, "bash runs with pipefail");
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn streams_and_arguments_reach_the_script() {
    let script = r#"cat; printf '<%s>' "$@"; echo "parent $PPID" >&2; [ $$ -gt 1 ]"#;
    for shell in SHELLS {
        let container = Container::new(shell, json!({"command": script, "args": AWKWARD}));
        let outcome = container.run("input\n");
        let arguments: String = AWKWARD.iter().map(|text| format!("<{text}>")).collect();
        assert_eq!(outcome.ok(), format!("input\n{arguments}"));
        assert_eq!(outcome.stderr, "parent 1\n");
    }
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn the_program_hears_one_sigterm_and_is_waited_for() {
    for shell in SHELLS {
        for script in [
            "app",
            "exec app",
            "true && app",
            "true; app",
            "app && echo next >>log",
            "app\necho next >>log",
            "app | cat",
            "app 2>&1 | tee output",
            "app | grep -v x | sed s/a/b/ | awk 1",
            "bash run.sh",
            // Without the option, `timeout` itself signals the program's children.
            "/usr/bin/timeout --foreground 1000 app",
            "while true; do app; done",
            "app & wait",
            "app & trap 'kill $!; wait $!' TERM; wait",
        ] {
            let container = Container::new(shell, json!({"command": script}));
            let status = container.start().terminate().wait();
            assert_eq!((status, &*container.log()), (143, CLEAN_STOP), "{shell:?} {script}");
        }
    }
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn a_second_sigterm_changes_nothing() {
    for shell in SHELLS {
        let container = Container::new(shell, json!({"command": "app && echo next >>log"}));
        let running = container.start().terminate();
        wait_until("the first SIGTERM", || !container.log().is_empty());
        assert_eq!((running.terminate().wait(), &*container.log()), (143, CLEAN_STOP), "{shell:?}");
    }
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn the_image_needs_nothing_but_its_shell() {
    for shell in SHELLS {
        let mut container = Container::new(shell, json!({"command": "app && echo next >>log"}));
        container.path = "/proc/1/cwd/bin";
        let status = container.start().terminate().wait();
        assert_eq!((status, &*container.log()), (143, CLEAN_STOP), "{shell:?}");
    }
}

// The manual states the next three limits.

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn an_unlisted_filter_breaks_the_checkpoint() {
    for shell in SHELLS {
        let container = Container::new(shell, json!({"command": "app | tr a b"}));
        assert_eq!(container.start().terminate().wait(), 143);
        assert!(!container.log().contains("checkpoint"), "{shell:?}");
    }
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn a_trap_in_the_script_keeps_sigterm_from_a_foreground_program() {
    let script = "trap 'echo trapped >>log' TERM
        sh -c ': >ready; until [ -e release ]; do sleep 0.05; done; echo unaware >>log'
        true";
    for shell in SHELLS {
        let container = Container::new(shell, json!({"command": script}));
        let running = container.start().terminate();
        // The launcher has signalled the script once it polls, which shows as a second child.
        wait_until("the launcher to poll", || shell.1 == "busybox" || children_of(running.first_process).len() > 1);
        container.files.write("release", "");
        assert_eq!(running.wait(), 143);
        assert!(container.log().contains("unaware"), "{shell:?}");
    }
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn in_a_shared_pid_namespace_exec_works_and_bystanders_are_safe() {
    let pause = r#"sleep 1000 & bystander=$!
        "$@" & until [ -e ready ]; do sleep 0.05; done
        kill $!; wait $!; status=$?
        grep -q 'State:.[SR]' /proc/$bystander/status || echo lost-bystander >>log
        exit $status"#;
    for shell in SHELLS {
        let mut container = Container::new(shell, json!({"command": "exec app"}));
        container.parent = vec!["/bin/sh", "-c", pause, "pause"];
        assert_eq!((container.run("").code, &*container.log()), (143, CLEAN_STOP), "{shell:?}");
    }
}

/// A program that writes an XLA dump where its variables tell it to.
fn dumping(ending: &str) -> Container {
    let command = format!("echo graph >\"${{XLA_FLAGS#--xla_dump_to=}}/module.hlo\"\n{ending}");
    Container::new(SHELLS[0], json!({"command": command, "debug": {"xla_dump": "gs://bucket/hlo/"}}))
}

const UPLOADED: &str = "gs://bucket/hlo/job-worker-0-0-x7k2p\ngraph\n";

#[test]
#[ignore = "needs unshare"]
fn an_xla_dump_is_uploaded_however_the_program_ends() {
    for (ending, status) in [("true", 0), ("exit 7", 7), ("exec false", 1), ("kill -KILL $$", 137)] {
        let main = dumping(ending);
        let uploader = main.start_sidecar("xla-dump");
        assert_eq!(main.run("").code, status, "{ending}");
        uploader.terminate().wait();
        assert!(main.files.read("bucket").ends_with(UPLOADED), "{ending}");
    }

    let main = dumping("app");
    let uploader = main.start_sidecar("xla-dump");
    assert_eq!((main.start().terminate().wait(), &*main.log()), (143, CLEAN_STOP));
    uploader.terminate().wait();
    assert!(main.files.read("bucket").ends_with(UPLOADED));
}

#[test]
#[ignore = "needs unshare and busybox"]
fn the_stack_traces_of_a_short_program_are_printed() {
    let command = "echo 'Thread 0x1' >/tmp/debugging/trace; exit 3";
    let main = Container::new(SHELLS[2], json!({"command": command, "debug": {"stack_traces": true}}));
    let printer = main.start_sidecar("stack-traces");
    assert_eq!(main.run("").code, 3);
    assert_eq!(printer.terminate().wait(), 0);
    assert_eq!(main.files.read("stack-traces.out"), "Thread 0x1\n");
}

/// The main container of a spec, in a folder that stands in for its image and its volumes.
struct Container {
    files: Scratch,
    pod: Value,
    /// Goes through the working directory, which outlives the mount that hides it.
    path: &'static str,
    /// Runs as the first process, and is given the container's command.
    parent: Vec<&'static str>,
}

impl Container {
    fn new((name, program): (&str, &str), mut spec: Value) -> Self {
        spec["name"] = "job".into();
        spec["image"] = "busybox:1.37".into();
        spec["shell"] = name.into();
        let objects = build(&to_toml(&spec), &[]);

        let files = Scratch::with(&[("run.sh", "app\necho next >>log\n"), ("log", "")]);
        files.write_executable("bin/app", APP);
        files.write_executable("bin/gcloud", GCLOUD);
        symlink(which(program), files.path().join("bin").join(name)).unwrap();
        Self {
            files,
            pod: jobset_pod(only(&objects, "JobSet"), "worker", 0, 0),
            path: "/proc/1/cwd/bin:/usr/bin:/bin",
            parent: Vec::new(),
        }
    }

    /// New PID, mount and network namespaces, with a `/tmp` that holds only the volumes.
    fn command(&self, name: &str) -> Command {
        let container = container(&self.pod, name);
        let mut setup = "set -e; mount -t tmpfs tmp /tmp".to_owned();
        for mount in items(&container["volumeMounts"]) {
            let (volume, path) = (text(&mount["name"]), text(&mount["mountPath"]));
            assert!(path.starts_with("/tmp/"), "{path} is outside the private folder");
            setup += &format!("; mkdir -p {volume} {path}; mount --no-canonicalize --bind {volume} {path}");
        }
        setup += &format!("; PATH={}; exec \"$@\"", self.path);

        let mut command = Command::new(which("unshare"));
        command.args(["--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]);
        command.args(["--net", "/bin/sh", "-c", &setup, "setup"]);
        command.args(&self.parent).args(argv(&self.pod, container));
        command.current_dir(self.files.path()).env_clear().env("PATH", "/usr/bin:/bin");
        command.envs(environment(&self.pod, container));
        command
    }

    fn run(&self, stdin: &str) -> Outcome {
        run(&mut self.command("main"), stdin.as_bytes())
    }

    /// Returns once the program and the launcher are ready for signals. On a busy machine either may be first.
    fn start(&self) -> Running {
        self.spawn("main", |first| self.files.exists("ready") && catches_sigterm(first))
    }

    /// Returns once the sidecar's shell is idle, and so has set its trap.
    fn start_sidecar(&self, name: &str) -> Running {
        let native = named(&self.pod["spec"]["initContainers"], name);
        assert_eq!(native["restartPolicy"], "Always");
        self.spawn(name, |first| {
            let program = |pid| fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            children_of(first).into_iter().any(|pid| program(pid).starts_with(b"sleep\0"))
        })
    }

    fn spawn(&self, name: &str, is_ready: impl Fn(u32) -> bool) -> Running {
        let output = fs::File::create(self.files.path().join(format!("{name}.out"))).unwrap();
        let mut command = self.command(name);
        let unshare = command.stdin(Stdio::null()).stdout(output).spawn().unwrap();
        let mut running = Running { unshare, first_process: 0 };
        wait_until("the container to start", || {
            children_of(running.unshare.id()).first().is_some_and(|first| is_ready(*first))
        });
        running.first_process = children_of(running.unshare.id())[0];
        running
    }

    fn log(&self) -> String {
        self.files.read("log")
    }
}

struct Running {
    unshare: Child,
    first_process: u32,
}

impl Running {
    fn terminate(self) -> Self {
        let kill = ["-c", "kill -TERM $0", &self.first_process.to_string()];
        run(Command::new("sh").args(kill), b"");
        self
    }

    fn wait(mut self) -> i32 {
        wait_until("the container to exit", || self.unshare.try_wait().unwrap().is_some());
        self.unshare.wait().unwrap().code().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.unshare.kill().ok();
        self.unshare.wait().ok();
    }
}

fn children_of(pid: u32) -> Vec<u32> {
    let list = fs::read_to_string(format!("/proc/{pid}/task/{pid}/children")).unwrap();
    list.split_whitespace().map(|pid| pid.parse().unwrap()).collect()
}

/// Until it does, the kernel drops a SIGTERM for the first process of a PID namespace.
fn catches_sigterm(pid: u32) -> bool {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
    u64::from_str_radix(caught.trim(), 16).unwrap() & (1 << (15 - 1)) != 0
}

fn which(program: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    (std::env::split_paths(&path).map(|folder| folder.join(program)))
        .find(|path| path.exists())
        .unwrap_or_else(|| panic!("{program} is not on PATH; see docs/testing.md"))
}

/// The deadline only turns a hang into a failure.
#[track_caller]
fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

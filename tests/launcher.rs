//! The launcher that pwc puts around a script, run as a container runtime would: as the first
//! process of its own PID namespace, with SIGTERM sent to it alone.
#![cfg(target_os = "linux")]

mod support;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use support::*;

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

/// Copies what it is asked to upload into `./bucket`.
const GCLOUD: &str = r#"#!/bin/bash
echo "$*" >>gcloud-calls
[[ ! -e gcloud-fails ]] || exit 9
for arg; do [[ $arg != /* ]] || cat "${arg%\*}"/module.hlo >>bucket; done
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
            assert_eq!(
                outcome.code, status,
                "{shell:?} {script}: {}",
                outcome.stderr
            );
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
            assert_eq!(
                (status, &*container.log()),
                (143, CLEAN_STOP),
                "{shell:?} {script}"
            );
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
        assert_eq!(
            (running.terminate().wait(), &*container.log()),
            (143, CLEAN_STOP),
            "{shell:?}"
        );
    }
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn the_image_needs_nothing_but_its_shell() {
    for shell in SHELLS {
        let mut container = Container::new(shell, json!({"command": "app && echo next >>log"}));
        container.path = container.files.path().join("bin").display().to_string();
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
        wait_until("the launcher to poll", || {
            shell.1 == "busybox" || children_of(running.launcher).len() > 1
        });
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
        container
            .argv
            .splice(0..0, ["/bin/sh", "-c", pause, "pause"].map(String::from));
        assert_eq!(
            (container.run("").code, &*container.log()),
            (143, CLEAN_STOP),
            "{shell:?}"
        );
    }
}

const WRITE_DUMP: &str = r#"dump=${XLA_FLAGS##*--xla_dump_to=}; dump=${dump%% *}
mkdir -p "$dump"; echo graph >"$dump/module.hlo""#;

fn dumping(shell: (&str, &str), ending: &str) -> Container {
    let command = format!("{WRITE_DUMP}\n{ending}");
    Container::new(
        shell,
        json!({"command": command, "debug": {"xla_dump": "gs://b/hlo"}}),
    )
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn an_xla_dump_is_uploaded_however_the_program_ends() {
    for shell in SHELLS {
        for (ending, status) in [
            ("true", 0),
            ("exit 7", 7),
            ("false\necho next", 1),
            ("exec false", 1),
            ("trap 'echo bye' EXIT; exit 5", 5),
            ("kill -KILL $$", 137),
        ] {
            let container = dumping(shell, ending);
            let outcome = container.run("");
            assert_eq!(
                outcome.code, status,
                "{shell:?} {ending}: {}",
                outcome.stderr
            );
            assert_eq!(
                container.files.read("bucket"),
                "graph\n",
                "{shell:?} {ending}"
            );
            let calls = container.files.read("gcloud-calls");
            assert!(
                calls.contains(" gs://b/hlo/pod-0"),
                "each host has a folder: {calls}"
            );
        }
    }
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn an_xla_dump_is_uploaded_after_sigterm() {
    for shell in SHELLS {
        let container = dumping(shell, "app && echo next >>log");
        let status = container.start().terminate().wait();
        assert_eq!((status, &*container.log()), (143, CLEAN_STOP), "{shell:?}");
        assert_eq!(container.files.read("bucket"), "graph\n", "{shell:?}");
    }
}

#[test]
#[ignore = "needs unshare, dash and busybox"]
fn a_failed_upload_keeps_the_status_of_the_program() {
    for shell in SHELLS {
        for status in [0, 7] {
            let container = dumping(shell, &format!("exit {status}"));
            container.files.write("gcloud-fails", "");
            assert_eq!(container.run("").code, status, "{shell:?}");
            assert!(container.files.exists("gcloud-calls"));
        }
    }
}

/// The main container of a spec, in a folder that stands in for its image.
struct Container {
    files: Scratch,
    path: String,
    argv: Vec<String>,
    variables: Variables,
}

impl Container {
    fn new((name, program): (&str, &str), mut spec: Value) -> Self {
        spec["name"] = "job".into();
        spec["image"] = "busybox:1.37".into();
        spec["accelerator"] = "v6e-4".into();
        spec["shell"] = name.into();
        let objects = build(&to_toml(&spec), &[]);
        let pod = jobset_pod(only(&objects, "JobSet"), "worker", 0, 0);
        let main = container(&pod, "main");

        let files = Scratch::with(&[("run.sh", "app\necho next >>log\n"), ("log", "")]);
        files.write_executable("bin/app", APP);
        files.write_executable("bin/gcloud", GCLOUD);
        symlink(which(program), files.path().join("bin").join(name)).unwrap();
        let path = format!("{}/bin:/usr/bin:/bin", files.path().display());
        Self {
            files,
            path,
            argv: argv(&pod, main),
            variables: environment(&pod, main),
        }
    }

    /// New PID, mount and host-name namespaces, with an empty `/tmp`.
    fn command(&self) -> Command {
        // The working directory outlives the mount that hides it, so `PATH` goes through it.
        let path = self
            .path
            .replace(self.files.path().to_str().unwrap(), "/proc/1/cwd");
        let setup = r#"mount -t tmpfs tmp /tmp && hostname pod-0 && PATH=$0 && exec "$@""#;
        let mut command = Command::new(which("unshare"));
        command.args([
            "--map-root-user",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
        ]);
        command
            .args(["--uts", "--net", "/bin/sh", "-c", setup, &path])
            .args(&self.argv);
        command
            .current_dir(self.files.path())
            .env_clear()
            .envs(&self.variables);
        command
            .env("PATH", "/usr/bin:/bin")
            .env("HOSTNAME", "pod-0");
        command
    }

    fn run(&self, stdin: &str) -> Outcome {
        run(&mut self.command(), stdin.as_bytes())
    }

    /// Returns once the program is ready for signals.
    fn start(&self) -> Running {
        let mut command = self.command();
        let unshare = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut running = Running {
            unshare,
            launcher: 0,
        };
        wait_until("the program to start", || self.files.exists("ready"));
        running.launcher = children_of(running.unshare.id())[0];
        running
    }

    fn log(&self) -> String {
        self.files.read("log")
    }
}

struct Running {
    unshare: Child,
    launcher: u32,
}

impl Running {
    fn terminate(self) -> Self {
        let kill = ["-c", "kill -TERM $0", &self.launcher.to_string()];
        run(Command::new("sh").args(kill), b"");
        self
    }

    fn wait(mut self) -> i32 {
        wait_until("the container to exit", || {
            self.unshare.try_wait().unwrap().is_some()
        });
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
    list.split_whitespace()
        .map(|pid| pid.parse().unwrap())
        .collect()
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

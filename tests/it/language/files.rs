//! `files` on a mount: what is shipped, under which name, and what is refused.
#![cfg(unix)]

use std::fs::File;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::Value;

use crate::support::*;

const JOB: &str = "name = 'job'\nimage = 'app:1'\n";
const JSON: [&str; 2] = ["--output-format", "json"];

fn spec(keys: &str) -> String {
    format!("{JOB}[mounts.code]\npath = '/w'\n{keys}\n")
}

fn project(keys: &str) -> Scratch {
    let files = [("run.sh", "a\nb\nc\n"), ("conf/a.yaml", "a: 1\n"), ("conf/deep/b.ckpt", "b"), ("other/run.sh", "x")];
    let scratch = Scratch::with(&files);
    scratch.write(SPEC, spec(keys));
    scratch
}

fn built(scratch: &Scratch, args: &[&str]) -> Vec<Value> {
    scratch.pwc(&[&["build"], args, &JSON].concat()).objects()
}

fn paths(objects: &[Value], group: &str) -> Vec<String> {
    let pod = pod(objects, group);
    mounted_files(objects, pod, container(pod, "main")).into_keys().collect()
}

#[test]
fn a_path_arrives_under_its_last_name() {
    for (keys, expected) in [
        ("files = 'run.sh'", &["/w/run.sh"][..]),
        ("files = ['other/run.sh', 'conf/deep']", &["/w/deep/b.ckpt", "/w/run.sh"]),
        ("files = ['conf/.', 'conf/a.yaml']", &["/w/a.yaml", "/w/deep/b.ckpt"]),
        ("files = ['conf/']\nexclude = '*.ckpt'", &["/w/conf/a.yaml"]),
        ("files = ['.']\nexclude = ['*.toml', 'conf/deep/', '/run.sh']", &["/w/conf/a.yaml", "/w/other/run.sh"]),
        ("files = ['conf/.env']", &["/w/.env"]),
    ] {
        let scratch = project(keys);
        scratch.write("conf/.env", "");
        scratch.write("conf/__pycache__/a.pyc", "");
        assert_eq!(paths(&built(&scratch, &[SPEC]), "worker"), expected, "{keys}");
    }
}

#[test]
fn a_path_starts_from_the_file_or_the_flag_that_names_it() {
    let scratch = project("");
    scratch.write("other/base.toml", spec("files = ['run.sh']"));
    scratch.write("conf/job.toml", "extends = '../other/base.toml'");
    let script = |args: &[&str]| only(&built(&scratch, args), "ConfigMap")["data"]["run.sh"].clone();
    assert_eq!(script(&["conf/job.toml"]), "x");
    assert_eq!(script(&["conf/job.toml", "--root=.", "--set=mounts.code.files=run.sh"]), "a\nb\nc\n");
}

#[test]
fn a_group_may_exclude_from_what_it_inherits() {
    let scratch = project("files = ['conf']\n[groups.a]\n[groups.b]\nmounts.code.exclude = ['deep']");
    let objects = built(&scratch, &[SPEC]);
    assert_eq!(paths(&objects, "a"), ["/w/conf/a.yaml", "/w/conf/deep/b.ckpt"]);
    assert_eq!(paths(&objects, "b"), ["/w/conf/a.yaml"]);
}

#[test]
fn the_config_map_follows_the_workload_and_its_patches() {
    let scratch = project("files = ['run.sh']");
    let objects = built(&scratch, &[SPEC, "--set=namespace=lab"]);
    assert!(objects[0]["immutable"] == true && objects[0]["metadata"]["namespace"] == "lab");
    assert!(name_of(&objects[0]).starts_with("job-code-"));
    let objects = built(&scratch, &[SPEC, r#"--set=patch.remove=['pod.volumes.code', 'container.volumeMounts."/w"']"#]);
    assert!(all_of_kind(&objects, "ConfigMap").is_empty());
}

#[test]
fn an_edit_renames_drifts_and_shows_in_the_diff() {
    let scratch = project("files = ['run.sh', 'conf']");
    let names =
        || Vec::from_iter(built(&scratch, &[SPEC, "--set=name_hash=true"]).iter().map(|it| name_of(it).to_owned()));
    let before = names();
    scratch.pwc(&["build", SPEC, "-o", "out/"]).ok();
    scratch.pwc(&["diff", "out", SPEC]).ok();

    scratch.write("run.sh", "a\nB\nc\n");
    scratch.write("conf/deep/b.ckpt", [0, 255]);
    assert!(before.iter().zip(names()).all(|(old, new)| *old != new));
    assert_eq!(scratch.pwc(&["build", SPEC, "-o", "out/", "--check"]).code, 1);
    let diff = scratch.pwc(&["diff", "out", SPEC]).stdout;
    for part in
        ["file run.sh (changed", "       a\n      -b\n      +B\n", "file conf/deep/b.ckpt (changed, 1 byte to 2"]
    {
        assert!(diff.contains(part), "{diff}");
    }
    assert!(!diff.contains("a.yaml") && diff.contains("JobSet job: needs recreating"), "{diff}");

    scratch.pwc(&["build", SPEC, "-o", "out/"]).ok();
    assert_eq!(files(scratch.path().join("out"), ".yaml").len(), 3);
}

#[test]
fn a_plan_lists_the_files_and_does_not_ask_for_their_config_map() {
    let plan = project("files = ['run.sh', 'conf']").pwc(&["plan", SPEC]).ok().to_owned();
    assert!(plan.contains("3 files, 12 bytes") && plan.contains("conf/a.yaml, conf/deep/b.ckpt, run.sh"), "{plan}");
    assert!(!plan.contains("ConfigMaps:"), "{plan}");
}

#[test]
fn a_build_does_not_ship_its_own_output() {
    for output in ["out/", "out.yaml"] {
        let scratch = project("files = ['.']");
        scratch.pwc(&["build", SPEC, "-o", output]).ok();
        let again = scratch.pwc(&["build", SPEC, "-o", output]);
        assert!(again.code == 2 && again.stderr.contains("`exclude`"), "{}", again.stderr);
    }
}

#[test]
fn bad_input_is_refused_at_its_key() {
    let scratch = project("");
    let at = |name: &str| scratch.path().join(name);
    for file in ["repo/.git/config", "repo/a/x", "repo/b/x", "repo/c/x/y", "repo/train.py", "repo/up/x", "repo/out/x"] {
        scratch.write(file, "x");
    }
    symlink("../../run.sh", at("repo/out/link")).unwrap();
    symlink("..", at("repo/up/link")).unwrap();
    symlink("loop", at("repo/loop")).unwrap();
    symlink("nowhere", at("repo/dangling")).unwrap();
    run(Command::new("mkfifo").arg(at("repo/pipe")), b"").ok();
    // It has no blocks on disk, and reading it would take minutes.
    File::create(scratch.write("repo/data/set.bin", "")).unwrap().set_len(50 << 30).unwrap();
    scratch.write("repo/full", vec![b'x'; 1 << 20]);
    for index in 0..=1000 {
        scratch.write(&format!("repo/many/{index}"), "");
    }

    for (keys, code, words) in [
        ("files = ['trian.py']", "unreadable-file", "did you mean `train.py`?"),
        ("files = ['*.py']", "unreadable-file", "takes no patterns"),
        ("files = ['../run.sh']", "unreadable-file", "outside the work tree"),
        ("files = ['out']", "unreadable-file", "`out/link` leads outside"),
        ("files = ['.git/config']", "unreadable-file", "nothing in `.git` is shipped"),
        ("files = ['dangling']", "unreadable-file", "a symbolic link to a path that does not exist"),
        ("files = ['loop']", "unreadable-file", "symbolic links"),
        ("files = ['up']", "cycle", "`up/link` links back"),
        ("files = ['pipe']", "unreadable-file", "not a regular file"),
        ("files = ['pipe']", "unreadable-file", "name a regular file or a folder"),
        ("files = ['a/x', 'b/x']", "duplicate-entry", "`a/x` and `b/x` both need `x`"),
        ("files = ['a/x', 'c/x']", "duplicate-entry", "both need `x`"),
        ("files = ['c/x', 'a/x']", "duplicate-entry", "both need `x`"),
        ("files = ['train.py', 'data/.']", "limit-exceeded", "1 MiB; largest first: `data/./set.bin` (50.0 GiB)"),
        ("files = ['full', 'train.py']", "limit-exceeded", "take 1.1 MiB"),
        ("files = ['many']", "limit-exceeded", "more than 1000 files"),
        ("files = []", "invalid-value", "selects no file"),
        ("files = ['']", "invalid-value", "names no file"),
        ("files = [3]", "wrong-type", "text"),
        ("files = ['a']\nexclude = ['[']", "invalid-value", "is not a pattern"),
        ("files = ['a']\nsub_path = 'x'", "unknown-reference", "puts nothing at `x`"),
        ("pvc = 'a'\nexclude = ['x']", "conflicting-keys", "only with `files`"),
    ] {
        let spec = spec(keys);
        scratch.write("repo/job.toml", &spec);
        let found = scratch.pwc(&["check", "repo/job.toml", "--format=json"]).diagnostics();
        let [error] = found.as_slice() else { panic!("{keys}: {found:?}") };
        assert!(error.code == code && error.mentions(words), "{keys}: {error:?}");
        assert_eq!(error.line_of(&spec), keys.lines().last().unwrap());
    }

    scratch.write("repo/job.toml", spec("files = ['../run.sh']"));
    scratch.pwc(&["check", "repo/job.toml", "--root=."]).ok();
    scratch.write("repo/job.toml", spec("files = ['full']"));
    scratch.pwc(&["check", "repo/job.toml"]).ok();
    scratch.write("conf/job.toml", spec("files = ['../run.sh']"));
    assert!(scratch.pwc(&["check", "conf/job.toml"]).stderr.contains("outside the spec's folders"));
}

#[test]
fn only_scripts_and_real_keys_draw_warnings() {
    let key = format!("-----BEGIN PRIVATE KEY-----\\n{}", "A".repeat(64));
    for (name, content, rule) in [
        ("run.sh", "a\nb\r\n", Some("windows-script")),
        ("run", "#!/bin/sh\r\n", Some("windows-script")),
        ("run.py", "\u{feff}#!/usr/bin/python3\n", Some("windows-script")),
        ("account.json", &key, Some("private-key")),
        ("run.py", "import os\r\n", None),
        ("table.csv", "a,b\r\n", None),
        ("scan.py", "HEADER = '-----BEGIN PRIVATE KEY-----'\n", None),
    ] {
        let scratch = Scratch::with(&[(SPEC, &spec(&format!("files = ['{name}']"))), (name, content)]);
        let found = scratch.pwc(&["check", SPEC, "--format=json"]).diagnostics();
        let expected = Vec::from_iter(rule.map(|rule| Some(format!("suspicious-value/{rule}"))));
        assert_eq!(Vec::from_iter(found.into_iter().map(|it| it.rule)), expected, "{name}");
    }
}

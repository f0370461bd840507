//! `--root`, and what pwc keeps to itself without one.
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::*;

const JOB: &str = "name = 'a'\nimage = 'app:1'\n";
const SECRET: &str = "hunter2";

/// A work tree, `repo`, with files beside it.
fn machine() -> Scratch {
    Scratch::with(&[("repo/.git/HEAD", ""), ("repo/specs/a.pwc.toml", JOB), ("outside/job.pwc.toml", JOB)])
}

fn link(scratch: &Scratch, name: &str, target: &str) {
    symlink(scratch.path().join(target), scratch.path().join(name)).unwrap();
}

fn in_repo(scratch: &Scratch, line: &str) -> Outcome {
    pwc_in(scratch.path().join("repo"), &Vec::from_iter(line.split(' ')))
}

#[track_caller]
fn assert_says(outcome: &Outcome, code: i32, words: &str) {
    let said = format!("{}{}", outcome.stdout, outcome.stderr);
    assert!(outcome.code == code && said.contains(words) && !said.contains(SECRET), "exit {}: {said}", outcome.code);
}

#[test]
fn no_base_outside_the_root_is_read_whether_or_not_it_exists() {
    let scratch = machine();
    link(&scratch, "repo/link.toml", "outside/job.pwc.toml");
    let absolute = scratch.path().join("outside/job.pwc.toml");
    for base in ["../outside/job.pwc.toml", "../outside/none.toml", "link.toml", absolute.to_str().unwrap()] {
        scratch.write("repo/b.toml", format!("extends = '{base}'"));
        for line in ["build b.toml --root .", "check b.toml --fix --root .", "diff b.toml specs --root ."] {
            assert_says(&in_repo(&scratch, line), 1, "it lies outside the root");
        }
        let mut command = pwc_command(scratch.path());
        assert_says(&run(command.args(["plan", "repo/b.toml"]).env("PWC_ROOT", "repo"), b""), 1, "outside the root");
    }
    in_repo(&scratch, "build b.toml").ok();
    in_repo(&scratch, "build b.toml --root . --root ..").ok();
    assert_says(&in_repo(&scratch, "build specs --root none"), 2, "cannot use the root `none`");
}

#[test]
fn no_spec_outside_the_root_is_read_or_fixed() {
    let scratch = machine();
    let misspelt = format!("{JOB}max-restart = 1\n");
    scratch.write("outside/job.pwc.toml", &misspelt);
    link(&scratch, "repo/specs/b.pwc.toml", "outside/job.pwc.toml");
    link(&scratch, "repo/folder", "outside");
    for spec in ["specs", "specs/b.pwc.toml", "folder/", "folder/job.pwc.toml", ".", "../outside"] {
        assert_says(&in_repo(&scratch, &format!("check {spec} --fix --unsafe-fixes --root .")), 2, " the root");
    }
    assert_eq!(scratch.read("outside/job.pwc.toml"), misspelt);
}

#[test]
fn output_goes_where_it_is_sent_but_follows_no_link_out() {
    let scratch = machine();
    scratch.write("outside/kept", SECRET);
    link(&scratch, "repo/rendered", "outside");
    link(&scratch, "repo/all.yaml", "outside/kept");
    for output in ["rendered/", "rendered/new/", "rendered/new.yaml", "all.yaml", "all.yaml --check"] {
        assert_says(&in_repo(&scratch, &format!("build specs --root . -o {output}")), 2, "leads out of the root");
    }
    assert_says(&in_repo(&scratch, "diff all.yaml specs --root ."), 2, "leads out of the root");
    assert_eq!(scratch.read("outside/kept"), SECRET);
    assert!(files(scratch.path().join("outside"), "").len() == 2 && !scratch.exists("outside/new"));
    in_repo(&scratch, "build specs --root . -o ../elsewhere/").ok();
    assert_says(&in_repo(&scratch, "build specs --root . -o /dev/stdout"), 0, "kind: JobSet");
}

#[test]
fn a_file_that_may_hold_secrets_is_quoted_only_if_it_is_a_spec() {
    const PLACES: [&str; 4] = ["outside/.env", "outside/keys.toml", "repo/.git/config", "repo/.env"];
    let texts = [format!("TOKEN={SECRET}"), format!("name = 'x'\nTOKEN='{SECRET}'"), format!("[{SECRET}]")];
    for (text, place) in texts.iter().flat_map(|text| PLACES.map(|place| (text, place))) {
        let scratch = machine();
        scratch.write(place, text);
        scratch.write("repo/b.toml", format!("{JOB}extends = '../{place}'"));
        link(&scratch, "repo/specs/c.pwc.toml", place);
        for arguments in ["b.toml", "b.toml --format json", "specs", "specs --format sarif", "specs --diff"] {
            assert_says(&in_repo(&scratch, &format!("check {arguments}")), 1, "is not a spec");
        }
    }

    let scratch = machine();
    scratch.write("outside/base.toml", "partial = true\nmax_restart = 1");
    scratch.write("repo/base.toml", "shm = big");
    scratch.write("repo/named", "shm = big");
    assert_says(&in_repo(&scratch, "check named"), 1, "shm = big");
    scratch.write("repo/specs/a.pwc.toml", format!("{JOB}extends = ['../../outside/base.toml']"));
    scratch.write("repo/specs/b.pwc.toml", format!("{JOB}extends = ['../base.toml']"));
    assert_says(&in_repo(&scratch, "check specs/a.pwc.toml"), 1, "max_restart = 1");
    assert_says(&pwc_in(scratch.path().join("repo/specs"), &["check", "b.pwc.toml"]), 1, "shm = big");
}

#[test]
fn extends_refuses_a_pipe_or_a_device_without_opening_it() {
    let scratch = machine();
    run(Command::new("mkfifo").arg(scratch.path().join("repo/pipe")), b"").ok();
    for base in ["pipe", "/dev/zero"] {
        scratch.write("repo/b.toml", format!("{JOB}extends = '{base}'"));
        assert_says(&in_repo(&scratch, "check b.toml"), 1, "not a regular file");
    }
}

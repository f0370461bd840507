//! `pwc build -o`: what is written, what is left alone, and drift.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Command;

use crate::support::*;

fn spec(name: &str) -> String {
    format!("name = '{name}'\nimage = 'app:1'\ncommand = 'run'\n")
}

fn project() -> Scratch {
    Scratch::with(&[("specs/a.pwc.toml", &spec("a")), ("specs/b.pwc.toml", &spec("b"))])
}

/// Each file of a folder, hidden ones too, with its inode and text. A rewritten file has a new inode.
fn state(scratch: &Scratch, folder: &str) -> BTreeMap<String, (u64, String)> {
    let entry = |path: std::path::PathBuf| (file_name(&path).to_owned(), (path.metadata().unwrap().ino(), read(&path)));
    files(scratch.path().join(folder), "").into_iter().map(entry).collect()
}

fn listing(scratch: &Scratch, folder: &str) -> Vec<String> {
    state(scratch, folder).into_keys().collect()
}

#[track_caller]
fn assert_refused(outcome: &Outcome, code: i32, words: &str) {
    assert_eq!((outcome.code, outcome.stdout.as_str()), (code, ""), "{}", outcome.stderr);
    assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
}

const TO_FILE: &[&str] = &["build", "specs", "-o", "out/all.yaml"];
const TO_FOLDER: &[&str] = &["build", "specs", "-o", "out/"];

#[test]
fn a_file_holds_what_stdout_would() {
    let scratch = project();
    assert_eq!(scratch.pwc(TO_FILE).ok(), "");
    assert_eq!(scratch.read("out/all.yaml"), scratch.pwc(&["build", "specs"]).ok());
    assert_eq!(scratch.read("out/all.yaml"), scratch.pwc(&["build", "specs", "-o", "-"]).ok());
    assert_eq!(listing(&scratch, "out"), ["all.yaml"]);
}

#[test]
fn a_folder_holds_a_file_per_object_and_a_kustomization() {
    let scratch = project();
    scratch.write("specs/c.pwc.toml", spec("a") + "namespace = 'lab'");
    scratch.pwc(TO_FOLDER).ok();
    let objects = ["jobset_a.yaml", "jobset_b.yaml", "lab_jobset_a.yaml"];
    assert_eq!(strings(&parse_yaml(&scratch.read("out/kustomization.yaml"))[0]["resources"]), objects);
    let written: Vec<_> = objects.iter().flat_map(|name| parse_yaml(&scratch.read(&format!("out/{name}")))).collect();
    assert_eq!(written, parse_yaml(scratch.pwc(&["build", "specs"]).ok()));
    assert_eq!(listing(&scratch, "out").len(), 4);
}

#[test]
fn only_changed_files_are_touched() {
    let scratch = project();
    scratch.pwc(TO_FOLDER).ok();
    scratch.pwc(TO_FILE).ok();
    let before = state(&scratch, "out");
    scratch.pwc(TO_FILE).ok();
    scratch.write("specs/b.pwc.toml", spec("b") + "max_restarts = 2");
    scratch.pwc(TO_FOLDER).ok();
    let after = state(&scratch, "out");
    let changed: Vec<_> = before.keys().filter(|name| before[*name] != after[*name]).collect();
    assert_eq!(changed, ["jobset_b.yaml"]);
}

#[test]
fn stale_outputs_go_and_other_files_stay() {
    let scratch = project();
    scratch.pwc(TO_FOLDER).ok();
    scratch.write("out/notes.yaml", "mine");
    scratch.write("out/copy.yaml", scratch.read("out/jobset_b.yaml"));
    scratch.write("out/old/jobset_b.yaml", scratch.read("out/jobset_b.yaml"));
    fs::remove_file(scratch.path().join("specs/b.pwc.toml")).unwrap();
    scratch.pwc(TO_FOLDER).ok();
    assert_eq!(listing(&scratch, "out"), ["copy.yaml", "jobset_a.yaml", "kustomization.yaml", "notes.yaml"]);
    assert!(scratch.exists("out/old/jobset_b.yaml"));
}

#[test]
fn a_file_that_pwc_did_not_write_stops_the_whole_build() {
    for name in ["kustomization.yaml", "jobset_b.yaml"] {
        let scratch = project();
        scratch.write(&format!("out/{name}"), "mine");
        let before = state(&scratch, "out");
        assert_refused(&scratch.pwc(TO_FOLDER), 2, &format!("`out/{name}` exists, and pwc did not write it"));
        assert_eq!(state(&scratch, "out"), before);
    }
}

#[test]
fn a_failed_build_changes_nothing() {
    let scratch = project();
    scratch.pwc(TO_FOLDER).ok();
    scratch.pwc(TO_FILE).ok();
    let before = state(&scratch, "out");
    scratch.write("specs/a.pwc.toml", spec("renamed"));
    scratch.write("specs/b.pwc.toml", spec("b") + "slice = 2");
    for args in [TO_FILE, TO_FOLDER, &["build", "specs", "-o", "new/"]] {
        assert_refused(&scratch.pwc(args), 1, "unknown-key");
    }
    assert_eq!(state(&scratch, "out"), before);
    assert!(!scratch.exists("new"));
}

#[test]
fn a_failed_write_changes_nothing() {
    let scratch = project();
    scratch.pwc(TO_FOLDER).ok();
    let before = state(&scratch, "out");
    scratch.write("specs/a.pwc.toml", spec("a") + "max_restarts = 2");
    scratch.write("specs/b.pwc.toml", spec("b") + &format!("env.BIG = '{}'", "x".repeat(50_000)));
    // The first file fits under this limit on file size, and the second does not.
    for folder in ["out/", "new/deep/"] {
        let script = r#"trap '' XFSZ; ulimit -f 32; exec "$0" build specs -o "$1""#;
        let mut command = Command::new("sh");
        command.args(["-c", script, PWC, folder]).current_dir(scratch.path());
        assert_refused(&run(&mut command, b""), 2, "jobset_b.yaml`: file too large");
    }
    assert_eq!(state(&scratch, "out"), before);
    assert!(!scratch.exists("new"));
}

#[test]
fn check_names_each_drifted_file_and_writes_nothing() {
    let scratch = project();
    let check = || scratch.pwc(&[TO_FOLDER, &["--check"]].concat());
    assert_refused(&check(), 1, "out/jobset_a.yaml is missing");
    assert!(!scratch.exists("out"));
    scratch.pwc(TO_FOLDER).ok();
    assert_eq!(check().ok(), "");

    let before = state(&scratch, "out");
    scratch.write("specs/b.pwc.toml", spec("c"));
    let expected = "\
error: the output differs from the specs
  │ out/jobset_c.yaml is missing
  │ out/kustomization.yaml is out of date
  │ out/jobset_b.yaml comes from no spec
  help: run `pwc build specs -o out/`
";
    assert_refused(&check(), 1, expected);
    assert_eq!(state(&scratch, "out"), before);
}

#[test]
fn check_notices_text_added_to_a_file() {
    let scratch = project();
    scratch.pwc(TO_FILE).ok();
    let check = [TO_FILE, &["--check"]].concat();
    scratch.pwc(&check).ok();
    scratch.write("out/all.yaml", scratch.read("out/all.yaml") + "# more");
    assert_refused(&scratch.pwc(&check), 1, "out/all.yaml is out of date");
    assert_refused(&scratch.pwc(&["build", "specs", "--check"]), 2, "--output");
}

#[test]
fn permissions_and_links_are_kept() {
    let scratch = project();
    let mode = |name: &str| scratch.path().join(name).metadata().unwrap().mode() & 0o777;
    scratch.pwc(TO_FILE).ok();
    assert_eq!(mode("out/all.yaml"), mode("specs/a.pwc.toml"));

    let real = scratch.write("real.yaml", "old");
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink("real.yaml", scratch.path().join("link.yaml")).unwrap();
    scratch.pwc(&["build", "specs", "-o", "link.yaml"]).ok();
    assert!(scratch.path().join("link.yaml").is_symlink());
    assert_eq!((mode("real.yaml"), read(&real)), (0o640, scratch.read("out/all.yaml")));

    fs::set_permissions(&real, Permissions::from_mode(0o444)).unwrap();
    assert_refused(&scratch.pwc(&["build", "specs/a.pwc.toml", "-o", "real.yaml"]), 2, "read-only");
}

#[test]
fn no_input_is_overwritten() {
    let scratch = Scratch::with(&[
        ("job", &(spec("a") + "extends = 'base'")),
        ("base", "max_restarts = 1"),
        ("other.pwc.toml", ""),
    ]);
    symlink("job", scratch.path().join("link.yaml")).unwrap();
    let before = state(&scratch, ".");
    for output in ["job", "./base", "link.yaml", "other.pwc.toml"] {
        assert_refused(&scratch.pwc(&["build", "job", "-o", output]), 2, "is an input");
    }
    assert_eq!(state(&scratch, "."), before);
}

#[test]
fn outputs_that_cannot_be_written_are_errors() {
    let scratch = project();
    let build = |args: &[&str]| scratch.pwc(&[&["build", "specs", "-o"], args].concat());
    assert_refused(&build(&["specs"]), 2, "write `-o specs/`");
    assert_refused(&build(&["specs/a.pwc.toml/x.yaml"]), 2, "not a directory");
    assert_refused(&build(&["specs/a.pwc.toml/"]), 2, "not a directory");
    assert_refused(&build(&["out/", "--output-format", "json"]), 2, "holds YAML");
}

#[test]
fn bases_alone_do_not_empty_the_folder() {
    let scratch = project();
    scratch.pwc(TO_FOLDER).ok();
    scratch.write("bases/base.pwc.toml", "partial = true");
    assert_refused(&scratch.pwc(&["build", "bases", "-o", "out/"]), 1, "partial");
    assert_eq!(listing(&scratch, "out").len(), 3);
}

#[test]
fn an_open_file_is_added_to() {
    let scratch = project();
    let manifests = scratch.pwc(&["build", "specs"]).ok().to_owned();
    for script in [
        "echo a >log; pwc build specs -o /dev/stdout >>log; echo z >>log",
        "{ echo a; pwc build specs -o /dev/stdout; echo z; } >log",
        "{ echo a; pwc build specs -o /dev/stderr; echo z; } >log 2>&1",
        "echo a >log; pwc build specs -o /dev/fd/3 3>>log; echo z >>log",
    ] {
        let mut shell = Command::new("sh");
        run(shell.args(["-ec", script]).current_dir(scratch.path()).env("PATH", path_with_pwc()), b"").ok();
        assert_eq!(scratch.read("log"), format!("a\n{manifests}z\n"), "{script}");
    }
}

#[test]
fn builds_at_once_leave_one_whole_result() {
    let scratch = Scratch::new();
    let sides = ["left", "right"];
    for side in sides {
        for index in 0..30 {
            scratch.write(&format!("{side}/{index}.pwc.toml"), spec(&format!("{side}{index}")));
        }
    }
    for _ in 0..3 {
        let builds = sides.map(|side| pwc_command(scratch.path()).args(["build", side, "-o", "out/"]).spawn().unwrap());
        for mut build in builds {
            assert!(build.wait().unwrap().success());
        }
        let is_current = |side| scratch.pwc(&["build", side, "-o", "out/", "--check"]).code == 0;
        assert!(sides.into_iter().any(is_current), "{:?}", listing(&scratch, "out"));
        fs::remove_dir_all(scratch.path().join("out")).unwrap();
    }
}

#[test]
fn a_build_clears_only_what_a_killed_one_left() {
    for build in [TO_FOLDER, TO_FILE] {
        let scratch = project();
        scratch.pwc(build).ok();
        scratch.write("out/.pwc-a1B2c3.tmp", "half a fi");
        scratch.write("out/.pwc-config", "mine");
        scratch.pwc(&[build, &["--check"]].concat()).ok();
        assert!(scratch.exists("out/.pwc-a1B2c3.tmp"));
        scratch.pwc(build).ok();
        assert!(!scratch.exists("out/.pwc-a1B2c3.tmp") && scratch.exists("out/.pwc-config"));
    }
}

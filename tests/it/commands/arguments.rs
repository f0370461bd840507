//! Arguments, inputs, streams and exit codes, and the commands that compile nothing.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::*;

fn spec(name: &str) -> String {
    format!("name = '{name}'\nimage = 'app:1'\ncommand = 'run'\n")
}

fn built_names(outcome: &Outcome) -> Vec<String> {
    parse_yaml(outcome.ok()).iter().map(|object| name_of(object).to_owned()).collect()
}

#[track_caller]
fn assert_refused(outcome: &Outcome, code: i32, words: &str) {
    assert_eq!((outcome.code, outcome.stdout.as_str()), (code, ""), "{}", outcome.stderr);
    assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
}

#[test]
fn a_folder_gives_its_specs_sorted_and_each_once() {
    let scratch = Scratch::with(&[
        ("my specs/z.pwc.toml", &spec("z")),
        ("my specs/m/deep/é.pwc.toml", &spec("m")),
        ("my specs/a.pwc.toml", &spec("a")),
        ("my specs/base.pwc.toml", "partial = true"),
        ("my specs/Cargo.toml", "not a spec"),
        ("my specs/.git/old.pwc.toml", "not a spec"),
    ]);
    assert_eq!(built_names(&scratch.pwc(&["build", "my specs"])), ["a", "m", "z"]);
    let twice = scratch.pwc(&["build", "my specs/z.pwc.toml", ".", "./my specs/m/../a.pwc.toml"]);
    assert_eq!(built_names(&twice), ["z", "a", "m"]);
    assert_eq!(scratch.pwc(&["check", "."]).stderr, "checked 4 files: no problems\n");
}

#[test]
fn standard_input_is_a_spec() {
    let scratch = Scratch::with(&[("base.toml", &spec("a"))]);
    let piped = scratch.pwc_with_stdin(&["build", "-", "-"], "extends = 'base.toml'");
    assert_eq!(piped.ok(), scratch.pwc(&["build", "base.toml"]).ok());
    assert_refused(&scratch.pwc_with_stdin(&["build", "-"], "\nnam = 'a'"), 1, "[<stdin>:2:1]");
}

#[test]
fn wrong_usage_and_unreadable_input_exit_2() {
    let scratch = Scratch::with(&[("a.pwc.toml", &spec("a")), ("empty/notes.txt", "")]);
    for (args, words) in [
        (&["build"][..], "<SPEC>"),
        (&["biuld"], "build"),
        (&["build", "a.pwc.toml", "--set", "slices"], "KEY=VALUE"),
        (&["build", "a.pwc.toml", "--target", "job"], "jobset, lws, kueue"),
        (&["build", "a.pwc.toml", "--target", "jobset,lws"], "choose one"),
        (&["build", "a.pwc.toml", "missing.pwc.toml"], "missing.pwc.toml"),
        (&["check", "missing.pwc.toml"], "no such file"),
        (&["check", "empty"], "`empty` holds no `*.pwc.toml` file"),
    ] {
        assert_refused(&scratch.pwc(args), 2, words);
    }
}

#[test]
#[cfg(unix)]
fn links_are_followed_and_loops_refused() {
    use std::os::unix::fs::symlink;
    let scratch = Scratch::with(&[("specs/a.pwc.toml", &spec("a")), ("elsewhere/b.pwc.toml", &spec("b"))]);
    symlink("../elsewhere", scratch.path().join("specs/linked")).unwrap();
    symlink("nowhere", scratch.path().join("specs/broken")).unwrap();
    assert_eq!(built_names(&scratch.pwc(&["build", "specs"])), ["a", "b"]);
    symlink("a.pwc.toml", scratch.path().join("specs/same.pwc.toml")).unwrap();
    assert_eq!(built_names(&scratch.pwc(&["build", "specs"])), ["a", "b"]);
    symlink(".", scratch.path().join("specs/loop")).unwrap();
    assert_refused(&scratch.pwc(&["build", "specs"]), 2, "`specs/loop` links back");
    symlink("nowhere", scratch.path().join("elsewhere/gone.pwc.toml")).unwrap();
    assert_refused(&scratch.pwc(&["build", "elsewhere"]), 2, "gone.pwc.toml");
}

#[test]
#[cfg(unix)]
fn a_file_counts_once_however_its_folder_is_named() {
    let scratch = Scratch::with(&[("specs/a.pwc.toml", &spec("a")), ("specs/deep/b.pwc.toml", &spec("b"))]);
    std::os::unix::fs::symlink("specs", scratch.path().join("alias")).unwrap();
    for other in [".", "./specs/", "alias", "specs/deep/..", "specs/deep", "alias/deep/b.pwc.toml"] {
        assert_eq!(built_names(&scratch.pwc(&["build", "specs", other])), ["a", "b"], "{other}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn endless_input_is_refused() {
    assert_refused(&pwc(&["build", "/dev/zero"]), 1, "larger than 1 MiB");
    for (command, words) in [("build -", "larger than 1 MiB"), ("krm", "larger than 32 MiB")] {
        let script = format!("exec \"$0\" {command} </dev/zero");
        assert_refused(&run(Command::new("sh").args(["-c", &script, PWC]), b""), 1, words);
    }
}

const PRINTING: [&[&str]; 6] = [
    &["build", "a.pwc.toml"],
    &["check", "a.pwc.toml", "--format", "sarif"],
    &["accelerators"],
    &["schema"],
    &["completions", "bash"],
    &["--help"],
];

fn print_to(args: &[&str], stdout: impl Into<Stdio>) -> (Option<i32>, String) {
    let scratch = Scratch::with(&[("a.pwc.toml", &spec("a"))]);
    let output = pwc_command(scratch.path()).args(args).stdout(stdout).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for args in PRINTING {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(print_to(args, writer), (Some(0), String::new()), "{args:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    for args in PRINTING {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let expected = "error: cannot write to standard output: no space left on device\n";
        assert_eq!(print_to(args, full), (Some(2), expected.to_owned()), "{args:?}");
    }
}

#[test]
fn every_command_shows_examples_in_its_help() {
    let help = pwc(&["--help"]);
    let listed = help.ok().split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed.filter_map(|line| line.trim().split_once(' ')).filter(|it| it.0 != "help").collect();
    assert_eq!(commands[0].0, "build");
    let (manual, pages) = (read(repo("docs/cli.md")), Scratch::new());
    pages.pwc(&["man", "man/man1"]).ok();
    for (command, summary) in commands {
        let own = pwc(&[command, "--help"]);
        assert!(own.ok().starts_with(summary.trim()) && own.ok().contains("\nExamples:\n  "), "{own:?}");
        assert!(pages.read(&format!("man/man1/pwc-{command}.1")).contains("Examples:"), "{command}");
        assert!(manual.contains(&format!("`pwc {command}")), "docs/cli.md lacks {command}");
    }
}

#[test]
fn every_starter_builds_cleanly_with_the_longest_name() {
    let name = "n".repeat(30);
    for template in ["tpu", "gpu", "pathways", "serve", "sweep"] {
        let scratch = Scratch::new();
        scratch.pwc(&["init", &format!("specs/{name}"), "--template", template]).ok();
        let outcome = scratch.pwc(&["build", "specs", "--deny-warnings"]);
        let built = &built_names(&outcome)[0];
        assert!(if template == "sweep" { built.starts_with(&format!("{name}-")) } else { *built == name }, "{built}");

        // What the starter offers in comments must build too.
        let starter = scratch.read(&format!("specs/{name}.pwc.toml")).replace("\n# ", "\n");
        assert_eq!(try_build(&starter, &[]).code, 0, "{starter}");
    }
}

#[test]
fn init_never_overwrites() {
    let scratch = Scratch::with(&[("train.pwc.toml", "mine")]);
    for args in [&["init", "train"][..], &["init", "train.pwc.toml"], &["init", "."]] {
        assert_refused(&scratch.pwc(args), 2, "train.pwc.toml` already exists");
    }
    assert_refused(&scratch.pwc(&["init", "My_Job"]), 2, "my-job");
    assert!(scratch.pwc(&["init"]).ok().contains("name = \"train\""));
    assert_eq!(files(scratch.path(), "").len(), 1);
    assert_eq!(scratch.read("train.pwc.toml"), "mine");
}

#[test]
fn accelerators_filters_by_kind_shape_and_any_spelling() {
    let rows = |filter| {
        let outcome = pwc(&["accelerators", filter]);
        let rows = outcome.ok().lines().skip(1);
        Vec::from_iter(rows.map(|row| row.split_whitespace().take(5).collect::<Vec<_>>().join(" ")))
    };
    for filter in ["V6E-16", "tpu-v6e-16", "v6e-4x4"] {
        assert!(rows(filter).contains(&"v6e-16 4x4 4 16 ct6e-standard-4t".to_owned()), "{filter}");
    }
    assert!(rows("4x4").iter().all(|row| row.contains(" 4x4 ")));
    assert!(rows("gpu").contains(&"g2-standard-12 - 1 1 g2-standard-12".to_owned()));
    assert_refused(&pwc(&["accelerators", "v66e"]), 1, "v6e");
}

#[test]
fn explain_finds_codes_and_keys() {
    let title = |name| pwc(&["explain", name]).ok().lines().next().unwrap().to_owned();
    for name in ["unknown-key", "UNKNOWN_KEY", "error[unknown-key]"] {
        assert_eq!(title(name), "error[unknown-key]");
    }
    for (name, key) in [
        ("max-restarts", "max_restarts: "),
        ("scratch", "pathways.scratch: "),
        ("mounts.data.bucket", "mounts.NAME.bucket: "),
        ("groups.decode.slices", "slices: "),
    ] {
        assert!(title(name).starts_with(key), "{name}: {}", title(name));
    }
    assert!(pwc(&["explain", "[pathways]"]).ok().contains("\npathways.scratch "));
    assert_refused(&pwc(&["explain", "unkown-key"]), 1, "did you mean `unknown-key`?");
    assert_refused(&pwc(&["explain", "topolgy"]), 1, "did you mean `topology`?");
}

#[test]
fn completions_cover_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let outcome = pwc(&["completions", shell]);
        assert!(outcome.ok().contains("accelerators") && outcome.ok().contains("output-format"), "{shell}");
    }
}

#[test]
fn diff_takes_specs_manifests_and_folders_of_either() {
    let scratch = Scratch::with(&[("specs/a.pwc.toml", &spec("a"))]);
    for args in [&["out/"][..], &["a.yaml"], &["a.json", "--output-format", "json"], &["specs/beside.yaml"]] {
        scratch.pwc(&[&["build", "specs", "-o"], args].concat()).ok();
    }
    for old in ["out", "a.yaml", "a.json", "specs", "specs/a.pwc.toml", "-"] {
        let diff =
            |args: &[&str]| scratch.pwc_with_stdin(&[&["diff", old, "specs"], args].concat(), scratch.read("a.yaml"));
        assert_eq!(diff(&[]).ok(), "No changes.\n", "{old}");
        let changed = diff(&["--set", "image=app:2"]);
        assert!(changed.code == 1 && changed.stdout.contains("app:2"), "{old}: {changed:?}");
    }
    assert_refused(&scratch.pwc(&["diff", "specs", "a.yaml", "--set", "nodes=2"]), 2, "not a spec");
    assert_refused(&scratch.pwc(&["diff", "-", "-"]), 2, "only one");
    assert_refused(&scratch.pwc(&["diff", "gone.yaml", "specs"]), 2, "no such file");
    assert_refused(&scratch.pwc_with_stdin(&["diff", "-", "specs"], spec("a")), 1, "without a `kind`");
    assert_refused(&scratch.pwc_with_stdin(&["diff", "-", "specs"], "a: 1\na: 2"), 1, "<stdin>:2:1: ");
}

/// A JobSet CRD that keeps `replicatedJobs`, and the other fields of the spec only if `is_open`.
fn crd(is_open: bool) -> String {
    let mut spec = open_schema(json!({"replicatedJobs": {"type": "array", "items": open_schema(json!({}))}}));
    spec["x-kubernetes-preserve-unknown-fields"] = json!(is_open);
    jobset_crd(spec).to_string()
}

#[test]
fn crds_come_from_files_folders_and_standard_input() {
    let scratch = Scratch::with(&[
        ("a.pwc.toml", &(spec("a") + "ttl = '1h'")),
        ("open/deep/jobset.yml", &crd(true)),
        ("open/README.md", "not: YAML: at all"),
        ("broken.yaml", "a: 1\nb: ["),
    ]);
    scratch.pwc(&["build", "a.pwc.toml", "--crds", "open"]).ok();
    let listed = format!("kind: List\nitems: [{}]", crd(false));
    for command in ["build", "check"] {
        let outcome = scratch.pwc_with_stdin(&[command, "a.pwc.toml", "--crds", "-"], &listed);
        assert_refused(&outcome, 1, "ttlSecondsAfterFinished");
    }
    let broken = scratch.pwc(&["check", "a.pwc.toml", "--crds", "broken.yaml", "--format", "json"]).diagnostics();
    assert!(matches!(&broken[..], [only] if only.code == "bad-crd" && only.mentions("broken.yaml:3:1")), "{broken:?}");
    assert_refused(&scratch.pwc(&["check", "a.pwc.toml", "--crds", "gone"]), 2, "no such file");
    assert_refused(&scratch.pwc(&["check", "-", "--crds", "-"]), 2, "not both");
}

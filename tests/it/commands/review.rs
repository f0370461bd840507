//! Reviewing a pull request: `diff --base`, its formats and `--fail-on`, and `plan --by-queue`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::*;

const BASE: &str = "partial = true\nimage = 'a:1'\n";
const SERVER: &str = "extends = '../base.toml'\nname = 'chat'\ntarget = 'lws'\n";
const JOB: &str = "extends = '../base.toml'\nname = 'train'\nmounts.code = { path = '/code', files = ['run.sh'] }\n";

fn git(folder: &Scratch, arguments: &[&str]) {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    run(Command::new("git").current_dir(folder.path()).args(identity).args(arguments), b"").ok();
}

fn repository() -> Scratch {
    let folder = Scratch::with(&[
        ("base.toml", BASE),
        ("specs/chat.pwc.toml", SERVER),
        ("specs/train.pwc.toml", JOB),
        ("specs/run.sh", "echo one\n"),
    ]);
    std::os::unix::fs::symlink("specs", folder.path().join("link")).unwrap();
    for arguments in [&["init", "--quiet"][..], &["add", "."], &["commit", "--quiet", "--message", "First"]] {
        git(&folder, arguments);
    }
    folder
}

/// Each object that differs, as `KIND NAME: STATUS EFFECT`.
fn changes(outcome: &Outcome) -> Vec<String> {
    let diff: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:#?}"));
    let objects = items(&diff["objects"]).iter().filter(|it| it["kind"] != "ConfigMap");
    let line = |it: &Value| format!("{}: {}", text(&it["name"]), it["effect"].as_str().unwrap_or(text(&it["status"])));
    objects.map(line).collect()
}

#[test]
#[ignore = "needs git"]
fn base_compares_with_the_specs_bases_and_files_of_a_revision() {
    let folder = repository();
    let diff = |paths: &[&str]| folder.pwc(&[&["diff", "--base", "HEAD", "--format", "json"], paths].concat());
    for paths in [&["specs"][..], &["link"], &["specs/chat.pwc.toml", "./specs/../specs/train.pwc.toml"]] {
        assert_eq!(serde_json::from_str::<Value>(diff(paths).ok()).unwrap(), json!({"objects": [], "quotas": []}));
    }
    assert_eq!(pwc_in(folder.path().join("specs"), &["diff", "--base", "HEAD", "."]).ok(), "No changes.\n");

    folder.write("specs/run.sh", "echo two\n");
    assert_eq!(changes(&diff(&["specs"])), ["train: recreate"]);
    folder.write("base.toml", BASE.replace("a:1", "a:2"));
    assert_eq!(changes(&diff(&["specs"])), ["chat: rolling", "train: recreate"]);

    std::fs::remove_file(folder.path().join("specs/chat.pwc.toml")).unwrap();
    folder.write("new.pwc.toml", "name = 'new'\nimage = 'b:1'\n");
    assert_eq!(changes(&diff(&["new.pwc.toml", "specs/chat.pwc.toml"])), ["new: added", "chat: removed"]);
}

#[test]
#[ignore = "needs git"]
fn base_builds_the_old_specs_for_the_same_cluster() {
    const RESTRICTED: &str = "cluster.pod_security = 'restricted'";
    let (folder, elsewhere) = (repository(), Scratch::new());
    let diff = |flags: &[&str]| folder.pwc(&[&["diff", "--base", "HEAD", "--format", "json", "specs"], flags].concat());
    let outside = elsewhere.write("prod.toml", RESTRICTED);
    for root in [&[][..], &["--root", "."]] {
        assert_eq!(changes(&diff(&[&["--cluster", outside.to_str().unwrap()], root].concat())), [""; 0]);
    }

    folder.write("prod.toml", RESTRICTED);
    let outcome = diff(&["--cluster", "prod.toml"]);
    assert_eq!(changes(&outcome), ["chat: rolling", "train: recreate"]);
    assert!(outcome.stderr.contains("`prod.toml` is not in `HEAD`"), "{}", outcome.stderr);

    // In the repository and outside the root, the file has a history.
    folder.write("specs/solo.pwc.toml", "name = 'solo'\nimage = 'a:1'");
    git(&folder, &["add", "."]);
    git(&folder, &["commit", "--quiet", "--message", "Second"]);
    let solo = || {
        let flags = ["specs/solo.pwc.toml", "--root", "specs", "--cluster", "prod.toml"];
        changes(&folder.pwc(&[&["diff", "--base", "HEAD", "--format", "json"][..], &flags].concat()))
    };
    assert_eq!(solo(), [""; 0]);
    folder.write("prod.toml", "cluster.pod_security = 'baseline'");
    assert_eq!(solo(), ["solo: recreate"]);
}

#[test]
#[ignore = "needs git"]
fn what_git_cannot_give_gets_one_message() {
    let folder = repository();
    let mut without_git = pwc_command(folder.path());
    without_git.env("PATH", "").args(["diff", "--base", "HEAD", "specs"]);
    for (outcome, words) in [
        (folder.pwc(&["diff", "--base", "nowhere", "specs"]), "Git has no revision `nowhere`"),
        (folder.pwc(&["diff", "--base=--all", "specs"]), "Git has no revision `--all`"),
        (folder.pwc(&["diff", "--base", "HEAD", "typo"]), "`typo` is neither here nor in `HEAD`"),
        (Scratch::with(&[("a.pwc.toml", BASE)]).pwc(&["diff", "--base", "HEAD", "."]), "Git work tree"),
        (run(&mut without_git, b""), "with git installed"),
    ] {
        assert!(outcome.code == 2 && outcome.stderr.contains(words), "{outcome:#?}");
        assert_eq!(outcome.stderr.matches("error").count(), 1);
    }

    folder.write("specs/chat.pwc.toml", "nmae = 'chat'\n");
    git(&folder, &["commit", "--quiet", "--all", "--message", "Break it"]);
    folder.write("specs/chat.pwc.toml", SERVER);
    let outcome = folder.pwc(&["diff", "--base", "HEAD", "specs"]);
    assert!(outcome.stdout.contains("chat: added") && outcome.stderr.contains("errors at `HEAD`"), "{outcome:#?}");
}

#[test]
fn fail_on_recreate_lets_other_changes_pass() {
    let folder = Scratch::with(&[("a.toml", "name = 'a'\nimage = 'a:1'\ntarget = 'lws'\nserve.port = 80\n")]);
    let status = |flags: &[&str]| folder.pwc(&[&["diff", "a.toml", "a.toml"], flags].concat()).code;
    assert_eq!(status(&["--set", "image=a:2"]), 1);
    assert_eq!(status(&["--set", "image=a:2", "--fail-on", "recreate"]), 0);
    assert_eq!(status(&["--set", "unset=['serve']", "--fail-on", "recreate"]), 1);
    assert_eq!(status(&["--set", "image=a:2", "--fail-on", "recreate", "--target", "jobset"]), 1);
    assert_eq!(status(&["--set", "unset=['serve']", "--fail-on", "never"]), 0);
}

#[test]
fn json_and_markdown_hold_each_change() {
    let folder = Scratch::with(&[("a.toml", "name = 'a'\nimage = 'a:1'\nenv.A = 'one'\n")]);
    let diff =
        |format| folder.pwc(&["diff", "a.toml", "a.toml", "--set", "env.A=\"x\\n````\"", "--format", format]).stdout;
    let object = serde_json::from_str::<Value>(&diff("json")).unwrap()["objects"][0].take();
    assert_eq!([&object["kind"], &object["status"], &object["effect"]], ["JobSet", "changed", "recreate"]);
    assert_eq!([&object["changes"][0]["old"], &object["changes"][0]["new"]], [&json!("one"), &json!("x\n````")]);

    let markdown = diff("markdown");
    assert!(markdown.contains("| <code>JobSet a</code> | **recreate** |"), "{markdown}");
    assert_eq!(markdown.lines().filter(|line| line.starts_with("`````")).count(), 2, "{markdown}");
}

#[test]
fn by_queue_sums_demand_in_the_units_of_the_quota() {
    let cluster = "[cluster.pools.v6e]\naccelerator = 'v6e-16'\nslices = 8
[cluster.queues]
a = { cohort = 'c', quota.v6e.slices = 2 }
b = { cohort = 'c', quota.v6e.chips = 32 }
idle = { quota.v6e.slices = 1 }
solo = { quota.v6e.slices = 1 }\n";
    let folder = Scratch::with(&[("cluster.pwc.toml", cluster)]);
    for (index, (queue, slices)) in [("a", 2), ("a", 1), ("b", 1), ("solo", 1), ("solo", 1)].into_iter().enumerate() {
        let extends = if index % 2 == 0 { "extends = 'cluster.pwc.toml'\n" } else { "" };
        let spec = format!(
            "name = 'job{index}'\nimage = 'a:1'\naccelerator = 'v6e-16'\nslices = {slices}\nqueue = '{queue}'\n"
        );
        folder.write(&format!("job{index}.pwc.toml"), format!("{extends}{spec}"));
    }
    let outcome = folder.pwc(&["plan", ".", "--by-queue"]);
    let rows: Vec<_> = outcome.ok().lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let expected = [
        "a v6e 2 3 slices of v6e 4x4 2 2 by borrowing",
        "b v6e 1 16 chips of v6e 4x4 32 32 yes",
        "idle v6e 0 0 slices of v6e 4x4 1 0 yes",
        "solo v6e 2 2 slices of v6e 4x4 1 0 no, some will wait",
    ];
    assert_eq!(rows[1..], expected);
    assert!(folder.pwc(&["plan", "job1.pwc.toml", "--by-queue"]).stderr.contains("declare no queue"));
}

#[test]
fn by_queue_counts_claimed_devices() {
    let base = "partial = true\nimage = 'a:1'\nqueue = 'q'\nresources.cpu = 1
claims.dev = { class = 'dev.example.com', count = 3 }
[cluster]
device_classes.'dev.example.com' = 'example.com/dev'
pools.cpu = { accelerator = 'n2-standard-64', resources.'example.com/dev' = 4 }
queues.q = {}\n";
    let [a, b] = ["a", "b"].map(|name| format!("extends = 'base.toml'\nname = '{name}'\n"));
    let folder = Scratch::with(&[("base.toml", base), ("a.pwc.toml", &a), ("b.pwc.toml", &b)]);
    let outcome = folder.pwc(&["plan", ".", "--by-queue"]);
    let row = Vec::from_iter(outcome.ok().lines().skip(1).flat_map(str::split_whitespace)).join(" ");
    assert_eq!(row, "q cpu 2 6 of `example.com/dev` 4 0 no, some will wait");
}

#[test]
fn a_change_of_quota_is_shown_as_it_was_written() {
    let cluster = "[cluster]\npools.v6e = { accelerator = 'v6e-16', slices = 8 }\nqueues.q.quota.v6e.slices = 2\n";
    let cluster = format!(
        "{cluster}queues.q.cohort = 'c'\npools.any = {{}}\nqueues.r.quota.any.resources = {{ cpu = 9, memory = '36Gi' }}"
    );
    for (from, to, wanted) in [
        ("slices = 2", "slices = 3", &["`q` in pool `v6e`: 2 slices -> 3 slices"][..]),
        (
            "v6e.slices = 2",
            "v6e = { slices = 2, borrow = 1 }",
            &["`q` in pool `v6e`: 2 slices -> 2 slices (borrows up to 1)"],
        ),
        ("36Gi", "8Gi", &["`r` in pool `any`: cpu 9, memory 36Gi -> cpu 9, memory 8Gi"]),
        (
            "queues.r",
            "queues.s",
            &["`s` in pool `any`: none -> cpu 9, memory 36Gi", "`r` in pool `any`: cpu 9, memory 36Gi -> none"],
        ),
    ] {
        let folder = Scratch::with(&[("old.toml", &cluster), ("new.toml", &cluster.replace(from, to))]);
        let outcome = folder.pwc(&["diff", "old.toml", "new.toml"]);
        let lines = Vec::from_iter(outcome.stdout.lines().filter_map(|line| line.strip_prefix("Quota of queue ")));
        assert_eq!(lines, wanted, "{outcome:#?}");
    }
}

#[test]
#[ignore = "needs git"]
fn base_finds_the_old_specs_in_a_linked_folder() {
    let folder = repository();
    folder.write("all/other.pwc.toml", "name = 'other'\nimage = 'a:1'\n");
    std::os::unix::fs::symlink("../specs", folder.path().join("all/team")).unwrap();
    git(&folder, &["add", "."]);
    git(&folder, &["commit", "--quiet", "--message", "Second"]);
    let diff = || folder.pwc(&["diff", "--base", "HEAD", "--format", "json", "--fail-on", "recreate", "all"]);
    assert_eq!(changes(&diff()), [""; 0]);

    folder.write("specs/train.pwc.toml", format!("{JOB}nodes = 2\n"));
    let outcome = diff();
    assert_eq!((outcome.code, changes(&outcome)), (1, vec!["train: recreate".to_owned()]));
}

//! `pwc check --fix`, `--unsafe-fixes` and `--diff`.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const GOOD: &str = "name = 'a'\nimage = 'app:1'\n";

/// What becomes of these lines, below a good spec.
fn fixed(lines: &str, flags: &[&str]) -> (String, Outcome) {
    let scratch = Scratch::with(&[(SPEC, &format!("{GOOD}{lines}"))]);
    let outcome = scratch.pwc(&[&["check", SPEC, "--fix"], flags].concat());
    (scratch.read(SPEC).strip_prefix(GOOD).unwrap().to_owned(), outcome)
}

fn fault(typed: &str, flags: &[&str], wanted: &str) -> Option<String> {
    let (result, outcome) = fixed(typed, flags);
    let is_right = result == wanted && (typed == wanted || outcome.code == 0);
    (!is_right).then(|| format!("{flags:?} made\n{typed}\ninto\n{result}\nand not\n{wanted}\n{}", outcome.stderr))
}

#[test]
fn certain_fixes_need_only_fix() {
    let cases = [
        ("max_restrats = 3 # why", "max_restarts = 3 # why"),
        ("'maxRestarts' = \"3\"", "'max_restarts' = 3"),
        ("max-restart = 3", "max_restarts = 3"),
        ("tpu-type = 'v6e-16'\nnum_slices = 2", "accelerator = 'v6e-16'\nslices = 2"),
        ("accelerator = 'v6e-16'\nspot = true", "accelerator = 'v6e-16'\ncapacity = \"spot\""),
        ("serviceAccountName = 's'", "service_account = 's'"),
        ("mounts.m = { claimName = 'c', mountPath = '/m' }", "mounts.m = { pvc = 'c', path = '/m' }"),
        ("[sidecar.a]\nimage = 'a:1'\n[sidecar.a.env]\nA = 1", "[sidecars.a]\nimage = 'a:1'\n[sidecars.a.env]\nA = 1"),
        ("pull_policy = 'alwasy'", "pull_policy = 'Always'"),
        ("privileged = 'True'", "privileged = true"),
        ("privileged = True", "privileged = true"),
        ("capabilities = 'IPC_LOCK'", "capabilities = ['IPC_LOCK']"),
        ("resources.memory = '16 GiB'", "resources.memory = '16Gi'"),
        ("shm = 2GiB", "shm = \"2Gi\""),
        ("timeout = '1 hour 30 min'", "timeout = '1h30m'"),
        ("accelerator = 'v6e'\ntopology = '4 × 4'", "accelerator = 'v6e'\ntopology = '4x4'"),
        ("command = “echo it’s” # “as is”", "command = \"echo it’s\" # “as is”"),
        ("command = [\n  “a”, ‘b’,\n]", "command = [\n  \"a\", 'b',\n]"),
        ("max_restrats\u{a0}= “3”", "max_restarts = 3"),
        ("patch.pod.dnsPolicy = 'ClusterFrist'", "patch.pod.dnsPolicy = 'ClusterFirst'"),
        ("patch.pod.hostIpc = true", "patch.pod.hostIPC = true"),
    ];
    assert_none(&cases.iter().filter_map(|(typed, wanted)| fault(typed, &[], wanted)).collect::<Vec<_>>());
}

#[test]
fn guesses_need_unsafe_fixes() {
    let cases = [
        ("resources.memory = '16GB'", "resources.memory = '16G'"),
        ("env.A = no", "env.A = \"no\""),
        ("backoffLimit = 3", "max_restarts = 3"),
        ("memory = '1Gi'\ncpu = 2", "resources.memory = '1Gi'\nresources.cpu = 2"),
        ("accelerator = 'a3-megagpu-8'", "accelerator = 'a3-megagpu-8g'"),
        ("command = python train.py", "command = \"python train.py\""),
        ("namespace = 'My_Team'", "namespace = 'my-team'"),
        ("vars.steps = 1\nenv.A = '${{ vars.stpes }}'", "vars.steps = 1\nenv.A = '${{ vars.steps }}'"),
        ("env.DATA = 'd'\ncommand = ['ls', '$(DATAA)/x']", "env.DATA = 'd'\ncommand = ['ls', '$(DATA)/x']"),
        (
            "[groups.load]\n[groups.b]\ndepends_on.laod = 'ready'",
            "[groups.load]\n[groups.b]\ndepends_on.load = 'ready'",
        ),
        (
            "[sidecars.My_Log]\nimage = 'a:1'\n[sidecars.My_Log.env]\nA = 1",
            "[sidecars.my-log]\nimage = 'a:1'\n[sidecars.my-log.env]\nA = 1",
        ),
        (
            "\n[sidecars.a]\nimage = 'a:1'\n# Flaky.\nmax_restarts = 3 # of 5\nttl = '1h'",
            "# Flaky.\nmax_restarts = 3 # of 5\nttl = '1h'\n\n[sidecars.a]\nimage = 'a:1'\n",
        ),
        ("[env]\ncommand = '''\na\n'''\nA = 1\n", "command = '''\na\n'''\n[env]\nA = 1\n"),
    ];
    let faults = |(typed, wanted): &(&str, &str)| [fault(typed, &[], typed), fault(typed, &["--unsafe-fixes"], wanted)];
    assert_none(&cases.iter().flat_map(faults).flatten().collect::<Vec<_>>());
}

#[test]
fn no_fix_is_offered_where_the_source_says_something_else_or_a_key_would_be_set_twice() {
    for lines in [
        "vars.Team = 'Team'\nnamespace = '${{ vars.Team }}'",
        "vars.size = '16GiB'\nresources.memory = '${{ vars.size }}'",
        "max_restarts = '${{ \"3\" | string }}x'",
        "namespace = \"\\u0041\"",
        "max-restarts = 1\nmax_restrats = 2",
        "spot = false",
        "ttl = 1\n[sidecars.a]\nimage = 'a:1'\nttl = 2",
        "memory = '1Gi'\n[resources]\ncpu = 1",
        "command = “echo \"a\"”",
    ] {
        let outcome = Scratch::with(&[(SPEC, &format!("{GOOD}{lines}"))]).pwc(&["check", SPEC, "--format", "json"]);
        let is_bare = outcome.stdout.lines().all(|line| line.contains("\"fix\":null"));
        assert!(outcome.code == 1 && is_bare, "{lines}\n{}", outcome.stdout);
    }
}

#[test]
fn a_cluster_with_more_keys_than_a_workload_may_have_is_fixed() {
    let classes: String = (0..21_000).map(|index| format!("'c{index}.acme.com' = 'nic'\n")).collect();
    let (result, outcome) = fixed(&format!("max_restrats = 3\n[cluster.device_classes]\n{classes}"), &[]);
    assert!(result.starts_with("max_restarts = 3\n"), "{}", outcome.stderr);
}

#[test]
fn of_two_fixes_that_clash_one_is_made() {
    let (result, outcome) = fixed("max_restrats = 1\nmax_restart = 2\n", &[]);
    assert_eq!((result.as_str(), outcome.code), ("max_restarts = 1\nmax_restart = 2\n", 1));
}

#[test]
fn a_guess_that_would_break_a_passing_spec_is_taken_back() {
    let lines = "[env]\naccelerator = 'fast'\n";
    let (result, outcome) = fixed(lines, &["--unsafe-fixes"]);
    assert_eq!((result.as_str(), outcome.code), (lines, 0));
    assert!(outcome.stderr.ends_with("the fix would cause an error\n"), "{}", outcome.stderr);
}

#[test]
fn no_other_byte_changes() {
    let typed = "\u{feff}nmae = “a” # é\r\n\r\n[env]\r\n\tA = 1\r\nimage = 'app:1'";
    let scratch = Scratch::with(&[(SPEC, typed)]);
    scratch.pwc(&["check", SPEC, "--fix", "--unsafe-fixes"]).ok();
    assert_eq!(scratch.read(SPEC), "\u{feff}name = \"a\" # é\r\nimage = 'app:1'\r\n\r\n[env]\r\n\tA = 1\r\n");
}

#[test]
fn bases_flags_and_utf16_are_skipped_aloud() {
    let base = "partial = true\nmax_restrats = 1\n";
    let scratch = Scratch::with(&[(SPEC, &format!("extends = 'base.toml'\n{GOOD}")), ("base.toml", base)]);
    let wide: Vec<_> = "\u{feff}nmae = 'w'\nimage = 'app:1'".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let path = scratch.write("wide.toml", &wide);
    let outcome = scratch.pwc(&["check", SPEC, "wide.toml", "--fix", "--set", "timeuot=1h"]);
    for line in [
        "did not fix 1 problem in `base.toml`: it is only extended; name it too\n",
        "did not fix 1 problem in `wide.toml`: it is UTF-16; save it as UTF-8\n",
        "did not fix 1 problem in `--set`: pwc cannot edit a flag\n",
    ] {
        assert!(outcome.stderr.contains(line), "{}", outcome.stderr);
    }
    assert_eq!((outcome.code, scratch.read("base.toml").as_str(), fs::read(path).unwrap()), (1, base, wide));

    let outcome = scratch.pwc(&["check", SPEC, "./base.toml", "--fix"]);
    assert_eq!((outcome.code, scratch.read("base.toml").as_str()), (0, "partial = true\nmax_restarts = 1\n"));
    assert!(outcome.stderr.contains("fixed 1 problem in "), "{}", outcome.stderr);
}

#[cfg(unix)]
#[test]
fn links_modes_and_owners_stay_and_a_read_only_file_stops_every_write() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    let typed = "nmae = 'a'\nimage = 'app:1'\n";
    let scratch = Scratch::with(&[("b.toml", "nmae = 'b'\nimage = 'app:1'\n")]);
    let (real, locked) = (scratch.write("real.toml", typed), scratch.path().join("b.toml"));
    symlink("real.toml", scratch.path().join(SPEC)).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::set_permissions(&locked, fs::Permissions::from_mode(0o444)).unwrap();
    let outcome = scratch.pwc(&["check", SPEC, "b.toml", "--fix"]);
    assert!(outcome.code == 2 && outcome.stderr.contains("read-only"), "{}", outcome.stderr);
    assert_eq!(scratch.read(SPEC), typed);

    // Only root may give a file away. For anyone else it stays their own.
    chown(&real, Some(1234), Some(5678)).ok();
    let owner = || fs::metadata(&real).map(|found| (found.uid(), found.gid())).unwrap();
    let owner_before = owner();
    scratch.pwc(&["check", SPEC, "--fix"]).ok();
    assert_eq!(scratch.read("real.toml"), GOOD);
    assert_eq!(owner(), owner_before);
    assert!(scratch.path().join(SPEC).is_symlink());
    assert_eq!(fs::metadata(real).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 3);
}

#[test]
fn lines_of_a_badly_quoted_script_are_not_fixed_as_keys() {
    for opening in ["command = \"cd x", "command = ", "command = “””", "env]"] {
        let script = format!("{opening}\nMODE=fast\nSLICES=2\n");
        for flags in [&[][..], &["--unsafe-fixes"]] {
            let (result, outcome) = fixed(&format!("privileged = True\n{script}"), flags);
            assert_eq!((result, outcome.code), (format!("privileged = true\n{script}"), 1));
        }
    }
    let below_a_guess = "command = cd x\nMODE=fast\n";
    assert_eq!(fixed(below_a_guess, &[]).0, below_a_guess);
}

#[test]
fn diff_prints_a_patch_and_writes_nothing() {
    let typed = "nmae = 'a'\nimage = 'app:1'\n";
    let scratch = Scratch::with(&[(SPEC, typed)]);
    let outcome = scratch.pwc(&["check", SPEC, "--diff"]);
    let patch = format!("--- {SPEC}\n+++ {SPEC}\n@@ -1,2 +1,2 @@\n-nmae = 'a'\n+name = 'a'\n image = 'app:1'\n");
    assert_eq!((outcome.code, outcome.stdout, scratch.read(SPEC).as_str()), (1, patch, typed));
    assert_eq!(Scratch::with(&[(SPEC, GOOD)]).pwc(&["check", SPEC, "--diff"]).ok(), "");
}

#[test]
fn standard_input_comes_back_on_standard_output() {
    for typed in ["nmae = 'a'\nimage = 'app:1'\n", GOOD] {
        assert_eq!(Scratch::new().pwc_with_stdin(&["check", "-", "--fix"], typed).ok(), GOOD);
    }
}

#[test]
fn flags_that_make_no_sense_together_are_refused() {
    let scratch = Scratch::with(&[(SPEC, GOOD)]);
    for flags in [&["--unsafe-fixes"][..], &["--diff", "--format", "json"], &["-", "--fix", "--format", "sarif"]] {
        assert_eq!(scratch.pwc(&[&["check", SPEC], flags].concat()).code, 2, "{flags:?}");
    }
}

#[test]
fn every_format_tells_of_fixes() {
    let scratch = Scratch::with(&[(SPEC, &format!("{GOOD}max_restrats = 1\nretries = 1\n"))]);
    let human = scratch.pwc(&["check", SPEC]).stderr;
    assert!(human.ends_with("\n`--fix` can fix 1 problem, and `--unsafe-fixes` can guess at 1 more\n"), "{human}");

    let lines = scratch.pwc(&["check", SPEC, "--format", "json"]).stdout;
    let first: Value = serde_json::from_str(lines.lines().next().unwrap()).unwrap();
    let edit =
        json!({ "file": SPEC, "line": 3, "column": 1, "end_line": 3, "end_column": 13, "replacement": "max_restarts" });
    assert_eq!(
        first["fix"],
        json!({ "title": "replace `max_restrats` with `max_restarts`", "safe": true, "edits": [edit] })
    );

    let log: Value = serde_json::from_str(&scratch.pwc(&["check", SPEC, "--format", "sarif"]).stdout).unwrap();
    let region = json!({ "startLine": 3, "startColumn": 1, "endLine": 3, "endColumn": 13 });
    let replacement = json!({ "deletedRegion": region, "insertedContent": { "text": "max_restarts" } });
    let change = json!({ "artifactLocation": { "uri": SPEC }, "replacements": [replacement] });
    assert_eq!(log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"], json!([change]));
}

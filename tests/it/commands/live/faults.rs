//! `apply` and `delete` when kubectl or the server lets them down. A script stands in for kubectl.

use super::*;

const OLD: &str =
    r#"{"apiVersion":"jobset.x-k8s.io/v1alpha2","kind":"JobSet","metadata":{"name":"train","namespace":"default"}}"#;
const DOWN: &str = "echo 'Unable to connect to the server: EOF' >&2; exit 1";
const APPLIED: &str = "jobset.jobset.x-k8s.io/train serverside-applied";

/// A cluster that has the JobSet `train` until it is deleted. `cases` come first, and every call is logged.
fn cluster(cases: &str) -> String {
    format!(
        r#"echo "$*" >>calls
           case $* in
           {cases}
           *--dry-run=server*) ;;
           delete*) : >deleted; echo 'jobset.jobset.x-k8s.io "train" deleted';;
           apply*) : >applied; echo '{APPLIED}';;
           get*--filename=-|get*jobsets*) [ -e deleted ] || echo '{OLD}';;
           esac"#
    )
}

fn recreate(cases: &str) -> (Outcome, Scratch) {
    with_mock(Some(&cluster(cases)), &["apply", "train.toml", "--recreate", "--request-timeout", "3"])
}

#[test]
fn a_reply_that_is_no_object_is_an_error() {
    for reply in ["{}", "[]", "null", r#"{"items":[{}]}"#, "<html>"] {
        for args in [&["list"][..], &["delete", "--yes"], &["apply", "train.toml"], &["wait", "train"]] {
            let (outcome, _) = with_mock(Some(&format!("echo '{reply}'")), args);
            assert_fails(&outcome, 1, "something other than Kubernetes objects");
        }
    }
}

#[test]
fn a_kubectl_that_hangs_is_stopped() {
    for args in [&["list"][..], &["delete", "train"], &["apply", "train.toml"]] {
        let (outcome, _) = with_mock(Some("exec /bin/sleep 600"), &[args, &["--request-timeout", "1"]].concat());
        assert_fails(&outcome, 2, "no answer in 1 second;");
    }
}

#[test]
fn recreate_rides_out_a_failure_at_each_step_after_deleting() {
    for step in ["delete*=none*", "get*--output=json?--filename=-", "get*jobs,pods*", "apply*=none*"] {
        let (outcome, folder) = recreate(&format!("{step}) [ -e failed ] || {{ : >failed; {DOWN}; }}; : >deleted;;"));
        assert!(outcome.code == 0 && outcome.stderr.contains("Trying again"), "{step}: {outcome:?}");
        assert!(folder.read("calls").lines().last().unwrap().starts_with("apply"), "{step}");
    }
}

#[test]
fn recreate_waits_for_the_old_pods_and_no_others() {
    let (outcome, folder) = recreate("get*jobs,pods*) echo other; [ -e polled ] || echo train; : >polled;;");
    assert!(outcome.ok().contains(APPLIED) && outcome.stderr.contains("Waiting for the pods of JobSet train"));
    assert_eq!(folder.read("calls").matches("jobs,pods").count(), 2);
}

#[test]
fn recreate_finishes_for_a_user_who_may_not_list_pods() {
    let (outcome, folder) = recreate("get*jobs,pods*) echo 'Error from server (Forbidden): pods' >&2; exit 1;;");
    assert!(outcome.code == 0 && outcome.stderr.contains("may not list") && folder.exists("applied"), "{outcome:?}");
}

#[test]
fn recreate_says_what_it_deleted_if_it_must_stop() {
    for step in ["get*jobs,pods*", "apply*=none*"] {
        let (outcome, _) = recreate(&format!("{step}) {DOWN};;"));
        assert_fails(&outcome, 2, "were deleted, and have not been created again");
        assert!(outcome.stderr.contains("JobSet train") && outcome.stderr.contains("run the same command again"));
    }
}

#[test]
fn recreate_deletes_nothing_unless_it_may_delete_everything() {
    let (outcome, folder) = recreate("delete*=server*) echo 'Error from server (Forbidden): no' >&2; exit 1;;");
    assert_fails(&outcome, 1, "nothing was applied");
    assert!(!folder.exists("deleted"));
}

#[cfg(target_os = "linux")]
#[test]
fn recreate_finishes_although_its_output_cannot_be_written() {
    let (_, folder) = with_mock(Some(&cluster("")), &["--version"]);
    let mut command = pwc_command(folder.path());
    command.args(["apply", "train.toml", "--recreate"]).env("PATH", folder.path().join("bin"));
    let output = command.stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert!(output.status.code() == Some(2) && folder.exists("applied"), "{output:?}");
}

#[test]
fn apply_shows_each_warning_once() {
    let script = "case $* in apply*) echo 'Warning: would violate PodSecurity' >&2;; esac";
    let (outcome, _) = with_mock(Some(script), &["apply", "train.toml"]);
    assert_eq!((outcome.code, &*outcome.stderr), (0, "warning: the server says: would violate PodSecurity\n"));
}

#[test]
fn apply_reports_what_it_did_before_a_failure() {
    let script = format!("case $* in apply*=none*) echo '{APPLIED}'; echo 'Error from server: no' >&2; exit 1;; esac");
    let (outcome, _) = with_mock(Some(&script), &["apply", "train.toml", "--set", "serve.port=80"]);
    assert_fails(&outcome, 1, "1 of 2 objects were applied");
    assert!(outcome.stdout.contains(APPLIED) && outcome.stderr.contains("Service train-serve"), "{outcome:?}");
}

#[test]
fn a_webhook_that_quotes_a_whole_template_is_cut_short() {
    let line = format!("spec.replicatedJobs: Invalid value: {}: field is immutable", "x".repeat(9000));
    let script = format!("case $* in apply*) echo '{line}' >&2; exit 1;; esac");
    let (outcome, _) = with_mock(Some(&script), &["apply", "train.toml"]);
    assert_fails(&outcome, 1, "--recreate");
    assert!(outcome.stderr.len() < 1200 && outcome.stderr.contains("field is immutable"));
}

#[test]
fn delete_does_not_take_kubectl_at_its_word() {
    let (outcome, _) = with_mock(Some(&cluster("delete*) ;;")), &["delete", "train"]);
    assert_fails(&outcome, 1, "still exist");
}

#[test]
fn delete_works_with_a_kubectl_that_cannot_ask() {
    let old = "*--interactive*) echo 'error: unknown flag: --interactive' >&2; exit 1;;";
    assert!(with_mock(Some(&cluster(old)), &["delete", "train"]).0.ok().contains("deleted"));
}

#[test]
fn the_number_of_calls_does_not_grow_with_the_workloads() {
    let names = || (0..300).map(|index| format!("run-{index}"));
    let items = Vec::from_iter(names().map(|name| OLD.replace("train", &name))).join(",");
    let script = cluster(&format!(
        r#"apply*=none*) echo '{}';; get*--filename=-|get*jobsets*) [ -e deleted ] || echo '{{"items":[{items}]}}';;"#,
        APPLIED.replace("train", "run-0")
    ));
    for (args, most) in [(&["apply", "specs", "--recreate"][..], 7), (&["delete", "--yes"], 6)] {
        let (_, folder) = with_mock(Some(&script), &["--version"]);
        for name in names() {
            folder.write(&format!("specs/{name}.pwc.toml"), format!("name = '{name}'\nimage = 'app:1'"));
        }
        run(pwc_command(folder.path()).args(args).env("PATH", folder.path().join("bin")), b"").ok();
        assert!(folder.exists("deleted") && folder.read("calls").lines().count() <= most, "{}", folder.read("calls"));
    }
}

#[test]
fn an_apply_that_names_nothing_is_an_error() {
    let (outcome, _) = recreate("apply*=none*) echo '{}';;");
    assert!(outcome.code == 1 && outcome.stderr.contains("have not been created again"), "{outcome:?}");
}

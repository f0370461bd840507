//! Manifests with placeholders, and scripts that are mistaken for manifests.

use crate::support::*;

const TEMPLATE: &str = "\
# Fill in ${COMMENT} first.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: ${NAME}}
spec:
  replicatedJobs:
  - name: worker
    template:
      spec:
        parallelism: $NODES
        completions: $NODES
        template:
          spec:
            containers:
            - name: main
              image: ${IMAGE}
              command: [sh, -c, 'OUT=/o; train ${STEPS} $OUT $NAME_SUFFIX ${RANK:-0} $(date)']
";

fn import(text: &str, flags: &[&str]) -> Outcome {
    Scratch::with(&[("job.yaml", text)]).pwc(&[&["import", "job.yaml"], flags].concat())
}

#[test]
fn one_message_lists_the_placeholders_and_the_command() {
    let outcome = import(TEMPLATE, &[]);
    assert_eq!((outcome.code, outcome.stdout.as_str(), outcome.stderr.matches("error").count()), (1, "", 1));
    assert!(
        outcome.stderr.contains("pwc import job.yaml --var NAME=... --var NODES=... --var IMAGE=..."),
        "{}",
        outcome.stderr
    );
    assert!(outcome.stderr.contains("also use `STEPS` and `NAME_SUFFIX`;"), "{}", outcome.stderr);
}

#[test]
fn a_placeholder_that_stands_for_whole_lines_is_listed_too() {
    let outcome = import(&TEMPLATE.replace("spec:\n  replicatedJobs", "${EXTRA}\nspec:\n  replicatedJobs"), &[]);
    assert!(outcome.code == 1 && outcome.stderr.contains("--var EXTRA=..."), "{}", outcome.stderr);
}

#[test]
fn var_fills_its_placeholders_and_leaves_other_dollars() {
    let flags = ["--var", "NAME=job", "--var", "NODES=2", "--var", "IMAGE=a:1", "--var", "STEPS=--n=$NODES"];
    let outcome = import(TEMPLATE, &flags);
    assert!(outcome.ok().contains("train --n=$NODES $OUT $NAME_SUFFIX ${RANK:-0} $(date)"), "{}", outcome.stdout);
    assert!(outcome.stdout.contains("name = \"job\"\nnodes = 2\n"), "{}", outcome.stdout);
}

#[test]
fn a_var_that_fills_nothing_is_refused() {
    let outcome = import(TEMPLATE, &["--var", "IMAEG=a:1"]);
    assert!(outcome.code == 1 && outcome.stderr.contains("did you mean `IMAGE`?"), "{}", outcome.stderr);
    assert_eq!(import(TEMPLATE, &["--var", "${NAME}=a"]).code, 2);
}

#[test]
fn a_placeholder_that_is_valid_text_gets_a_note() {
    let template = TEMPLATE.replace("              image:", "              workingDir: /${USER}\n              image:");
    let outcome = import(&template, &["--var", "NAME=job", "--var", "NODES=2", "--var", "IMAGE=a:1"]);
    assert!(outcome.code == 0 && outcome.stderr.contains("--var USER=..."), "{}", outcome.stderr);
}

#[test]
fn a_launch_script_points_to_the_right_command() {
    for (script, hint) in [
        ("#!/bin/bash\nNAME=a\npython3 ~/xpk/xpk.py workload \\\n  create --workload ${NAME}\n", "pwc import --xpk --"),
        ("set -e\n./gcluster job submit --name a\n", "pwc import --gcluster --"),
    ] {
        let outcome = import(script, &[]);
        assert!(outcome.code == 1 && outcome.stderr.contains(hint), "{}", outcome.stderr);
    }
}

#[test]
fn the_suggested_command_quotes_the_files_name() {
    let outcome = Scratch::with(&[("my job.yaml", "kind: JobSet\nmetadata: { name: ${NAME} }\n")])
        .pwc(&["import", "my job.yaml"]);
    assert!(outcome.stderr.contains("pwc import 'my job.yaml' --var NAME=..."), "{}", outcome.stderr);
}

#[test]
fn a_search_path_that_extends_itself_is_no_placeholder() {
    let env = "env: [{name: PYTHONPATH, value: '${PYTHONPATH}:${CODE}'}, {name: DATA_PATH, value: '${DATA_PATH}'}]";
    let outcome = import(&format!("{TEMPLATE}              {env}\n"), &[]);
    assert!(outcome.stderr.contains("--var CODE=... --var DATA_PATH=..."), "{}", outcome.stderr);
    assert!(!outcome.stderr.contains("PYTHONPATH"), "{}", outcome.stderr);
}

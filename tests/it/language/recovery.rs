//! What is judged of a spec that has errors, and of a base.

use crate::support::*;

const HEAD: &str = "name = 'job'\nimage = 'a:1'\n";

/// The line and the code of all that is reported.
#[track_caller]
fn check(spec: &str, expected: &[(usize, &str)]) {
    let found = diagnostics(spec, &[]);
    let found: Vec<_> = found.iter().map(|it| (it.line.unwrap(), it.code.as_str())).collect();
    assert_eq!(found, expected, "{spec}");
    if expected.iter().any(|(_, code)| !["invalid-in-base", "no-effect"].contains(code)) {
        let built = try_build(spec, &[]);
        assert_eq!((built.code, built.stdout.as_str()), (1, ""), "{spec}");
    }
}

#[test]
fn mistakes_of_four_phases_come_in_one_run() {
    let spec = "name = 'My_Job'\nimage = \"python:3\nslcies = 2\naccelerator = 'v6e-17'\n";
    let expected = [(1, "invalid-name"), (2, "syntax"), (3, "unknown-key"), (4, "unknown-accelerator")];
    check(spec, &expected);
    check(&format!("\u{feff}{}", spec.replace('\n', "\r\n")), &expected);
}

#[test]
fn a_key_that_cannot_be_read_is_not_missing() {
    for (line, code) in [
        ("ima", "syntax"),
        ("image: 'a:1'", "syntax"),
        ("= 'a:1'", "syntax"),
        ("imgae = 'a:1'", "unknown-key"),
        ("docker_image = 'a:1'", "unknown-key"),
        ("image = [1]", "wrong-type"),
        ("extends = 'ba", "syntax"),
        ("extend = 'base.toml'", "unknown-key"),
        ("partial = tru", "syntax"),
    ] {
        check(&format!("name = 'job'\n{line}\n"), &[(2, code)]);
    }
}

#[test]
fn unknown_keys_are_told_from_known_ones_at_any_place_in_a_long_table() {
    let unknown: String = (0..70).map(|index| format!("frobnicate{index} = 1\n")).collect();
    let expected = Vec::from_iter((1..=70).map(|line| (line, "unknown-key")));
    check(&format!("{unknown}{HEAD}"), &expected);
}

#[test]
fn a_key_that_is_missing_is_reported_beside_unrelated_mistakes() {
    let found = diagnostics("name = 'Job'\nttl = 'soon'\nfrobnicate = 1\nworkdir =\n", &[]);
    let mut codes: Vec<_> = found.iter().map(|it| it.code.as_str()).collect();
    codes.sort_unstable();
    assert_eq!(codes, ["invalid-name", "invalid-value", "missing-key", "syntax", "unknown-key"]);
}

#[test]
fn a_variable_is_undefined_only_if_no_broken_line_may_define_it() {
    let uses = format!("{HEAD}workdir = '/${{{{ vars.folder }}}}'\n");
    for vars in ["[vars]\nfolder = 'a", "[vars]\nfol", "\n[vars", "\nvars = { folder = 'a'"] {
        check(&format!("{uses}{vars}\n"), &[(5, "syntax")]);
    }
    check(&format!("{uses}[var]\nfolder = 'a'\n"), &[(4, "unknown-key")]);
    check(&format!("{uses}[vars]\nother = 'a\n"), &[(3, "bad-expression"), (5, "syntax")]);
    check(&format!("{HEAD}nodes = '${{{{ vars.n | default(0) }}}}'\nvars.n = 'x\n"), &[(4, "syntax")]);
    check("name = '${{ vars.name }}'\nimage = 'a:1'\n", &[(1, "bad-expression")]);
}

#[test]
fn what_follows_a_broken_statement_is_read_as_it_was_meant() {
    check(&format!("{HEAD}args = ['a',\nnamespace = 'N'\n"), &[(3, "syntax"), (4, "invalid-name")]);
    check(&format!("{HEAD}[env\nA = 1\n[sidecars.B]\nimage = 'b:1'\n"), &[(3, "syntax"), (5, "invalid-name")]);
    check(&format!("{HEAD}sidecars.\nsidecars.B.image = 'b:1'\n"), &[(3, "syntax"), (4, "invalid-name")]);
    check(&format!("{HEAD}command = \"\"\"\nA=1\nB=2\n"), &[(3, "syntax")]);
    let script = "command = \"cd x\nMODE=fast\nSLICES=2\npython3 x.py\"";
    check(&format!("{HEAD}{script}\nnamespace = 'N'\n"), &[(3, "syntax"), (7, "invalid-name")]);
    check(&format!("{HEAD}workdir = '/a\nqueue = 'q\n"), &[(3, "syntax"), (4, "syntax")]);
    check(&format!("{HEAD}image = 'b:1'\nnamespace = 'N'\n"), &[(3, "duplicate-key"), (4, "invalid-name")]);
}

#[test]
fn a_stand_in_is_not_held_to_quota() {
    let cluster = "queue = 'q'\ncluster.pools.tpu.accelerator = 'v6e-16'\ncluster.queues.q = {}\n";
    check(&format!("{HEAD}accelerator = 'v6e-1\nslices = 1\n{cluster}"), &[(3, "syntax")]);
    check(&format!("{HEAD}tpu_type = 'v6e-16'\nslices = 1\n{cluster}"), &[(3, "unknown-key")]);
}

#[test]
fn a_cluster_with_a_stray_line_is_still_no_workload() {
    check("oops\n[cluster.pools.Tpu]\naccelerator = 'v6e-16'\n", &[(1, "syntax"), (2, "invalid-name")]);
}

#[test]
fn each_word_that_an_expression_makes_is_judged() {
    let on = "sidecars.log = { image = 'l:1', on = \"${{ ['worker', 'nobody'] }}\" }\n";
    check(&format!("{HEAD}{on}"), &[(3, "no-effect")]);
}

#[test]
fn a_base_is_warned_of_values_that_are_wrong_alone() {
    for line in [
        "name = 'My_Job'",
        "namespace = 'A'",
        "accelerator = 'v6e-17'",
        "accelerator = 'v6e-3x3'",
        "topology = '3x3'\naccelerator = 'v6e'",
        "resources.memroy = '1Gi'",
        "sidecars.Log = {}",
        "mounts.data.bucket = 'Not A Bucket'",
        "pathways.scratch = '/tmp'",
        "cluster.pools.tpu.accelerator = 'v9-8'",
        "cluster.pools.Tpu.accelerator = 'v6e-16'",
    ] {
        check(&format!("partial = true\n{line}\n"), &[(2, "invalid-in-base")]);
    }
}

#[test]
fn a_base_may_leave_anything_to_the_specs_that_extend_it() {
    for line in [
        "accelerator = 'v6e'",
        "accelerator = 'gpu'",
        "topology = '4x4'",
        "slices = 2\nslicing = 'sub'",
        "priority = 'urgent'\nqueue = 'q'",
        "done_when = 'train'",
        "mounts.data.path = '/data'",
        "env.TOKEN.secret = 's'",
        "serve.health = '/'",
        "target = 'lws'\nlws.max_unavailable = 0",
        "resources.'example.com/x'.request = 1",
        "patch.pod.volumes = [{ name = 'v' }]\npatch.remove = 'pod.volumes.dshm'",
        "pathways = {}",
        "cluster.queues.q.quota.tpu.borrow = 1",
        "cluster.pools.tpu.accelerator = 'v6e'",
    ] {
        check(&format!("partial = true\n{line}\n"), &[]);
    }
}

#[test]
fn a_base_is_not_warned_of_what_is_an_error_in_the_same_run() {
    let child = format!("extends = 'base.toml'\n{HEAD}");
    let folder = Scratch::with(&[("base.toml", "partial = true\nnamespace = 'A'"), ("child.toml", &child)]);
    let found = folder.pwc(&["check", "base.toml", "child.toml", "--format", "json"]).diagnostics();
    assert_eq!(found.iter().map(|it| it.code.as_str()).collect::<Vec<_>>(), ["invalid-name"]);
}

#[test]
fn a_base_is_warned_of_a_likely_slip_in_one_value() {
    check("partial = true\nresources.memory = 64\n", &[(2, "suspicious-value")]);
}

#[test]
fn a_mistake_that_spans_lines_draws_one_error() {
    for lines in ["command = “““\nSLICES=2\nrun it\n”””", "env]\nA = 1\nB = 2", "env = {\nA = 1,\nB = 2"] {
        let found = diagnostics(&format!("name = 'a'\nimage = 'a:1'\n{lines}\n"), &[]);
        let codes: Vec<_> = found.iter().map(|it| it.code.as_str()).collect();
        assert_eq!(codes, ["syntax"], "{lines}");
    }
}

#[test]
fn ports_from_one_variable_still_clash() {
    let spec = "name = 'a'\nimage = 'a:1'\nvars.ports = { web = 80 }\nports = '${{ vars.ports }}'
sidecars.log = { image = 'b:1', ports = '${{ vars.ports }}' }";
    assert!(diagnostics(spec, &[]).iter().any(|it| it.mentions("declare port 80")));
}

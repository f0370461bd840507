//! `run_id` and `[sweep]`.

use serde_json::{Value, json};

use crate::support::*;

const SWEEP: &str = r#"name = "lr"
image = "app:1"
env = { LR = "${{ vars.lr }}", SEED = "${{ vars.seed }}", OUT = "gs://b/${{ name }}" }

[sweep]
lr = [1e-4, 3e-4, 0.10]
seed = [0, 1]
"#;

fn run_names(spec: &str, args: &[&str]) -> Vec<String> {
    build(spec, args).iter().map(|object| name_of(object).to_owned()).collect()
}

/// The value of a variable in each run.
fn each(variable: &str, objects: &[Value]) -> Vec<String> {
    let value = |run| env(container(pod_templates(run)[0].1, "main"), variable).unwrap().to_owned();
    objects.iter().map(value).collect()
}

/// The spec's only diagnostic.
#[track_caller]
fn sole(spec: &str) -> Diagnostic {
    let found = diagnostics(spec, &[]);
    assert_eq!(found.len(), 1, "{spec}\n{found:#?}");
    found[0].clone()
}

#[test]
fn a_run_id_is_part_of_the_name_and_labels_the_objects() {
    let spec = "name = 'job'\nimage = 'app:1'\nenv.OUT = '${{ name | upper }}'\n";
    assert!(build(spec, &[])[0]["metadata"]["labels"].is_null());
    for id in ["a1", "7", "007", "1e5"] {
        let objects = build(spec, &["--set", &format!("run_id={id}")]);
        assert_eq!(objects[0]["metadata"], json!({"name": format!("job-{id}"), "labels": {"pwc.dev/name": "job"}}));
        assert_eq!(each("OUT", &objects), [format!("job-{id}").to_uppercase()]);
    }
    let served = build(&format!("{spec}run_id = 'a'\ntarget = 'lws'\nserve.port = 80\n"), &[]);
    assert!(served.len() > 1 && served.iter().all(|it| it["metadata"]["labels"]["pwc.dev/name"] == "job"));
}

#[test]
fn a_bad_name_is_blamed_on_the_part_that_has_the_fault() {
    let spec = |name: &str, id: &str| format!("name = '{name}'\nrun_id = '{id}'\nimage = 'app:1'\n");
    for id in ["lr0.1", "", "a-", "A"] {
        let error = sole(&spec("job", id));
        assert!(error.line == Some(2) && error.mentions("slug"), "{error:?}");
    }
    assert_eq!(sole(&spec("My Job", "a")).line, Some(1));
    assert!(sole(&spec(&"j".repeat(45), "abcdef")).mentions("has 39 characters, since NAME also holds `-abcdef`"));
    assert!(sole(&spec("job", &"a".repeat(70))).mentions("shorten `run_id`"));
    assert_eq!(sole(&format!("{}labels.'pwc.dev/name' = 'other'\n", spec("job", "a"))).code, "conflicting-keys");
}

#[test]
fn each_combination_is_a_workload_that_knows_its_values() {
    let runs = build(SWEEP, &["--deny-warnings"]);
    assert_eq!(each("LR", &runs), ["1e-4", "1e-4", "3e-4", "3e-4", "0.10", "0.10"]);
    assert_eq!(each("SEED", &runs), ["0", "1", "0", "1", "0", "1"]);
    assert_eq!(each("OUT", &runs), Vec::from_iter(runs.iter().map(|run| format!("gs://b/{}", name_of(run)))));
    // Names are where checkpoints are kept, so no release may change them.
    let expected = json!({
        "name": "lr-61ac20",
        "labels": {"pwc.dev/name": "lr"},
        "annotations": {"pwc.dev/sweep": r#"{"lr":"3e-4","seed":"1"}"#},
    });
    assert_eq!(runs[3]["metadata"], expected);
}

#[test]
fn a_name_depends_only_on_the_runs_own_values() {
    let all = run_names(SWEEP, &[]);
    let rewritten = SWEEP.replace("lr = [1e-4, 3e-4, 0.10]\n", "") + "lr = [0.10, 5e-5, 3e-4, 1e-4]\n";
    let more = run_names(&rewritten, &["--set", "image=app:2"]);
    assert!(more.len() == 8 && all.iter().all(|name| more.contains(name)));
}

#[test]
fn runs_whose_first_digits_agree_both_get_a_longer_id() {
    let spec =
        |values: &str| format!("name = 'a'\nimage = 'app:1'\nenv.N = '${{{{ vars.n }}}}'\nsweep.n = [{values}]\n");
    let (one, other) = (run_names(&spec("37"), &[]), run_names(&spec("3812"), &[]));
    assert_eq!(one, other);
    let both = run_names(&spec("37, 3812, 0"), &[]);
    assert_eq!(Vec::from_iter(both.iter().map(String::len)), [14, 14, 8]);
    assert_ne!(both[0], both[1]);
    assert_eq!(run_names(&spec("37, 3812, 0"), &["--set", "vars.n=3812"]), both[1..2]);
}

#[test]
fn a_flag_or_a_later_layer_pins_an_axis() {
    let all = run_names(SWEEP, &[]);
    for pin in ["vars.lr=3e-4", "vars.lr=0.0003", "sweep.lr=[3e-4]"] {
        assert_eq!(run_names(SWEEP, &["--set", pin, "--deny-warnings"]), all[2..4], "{pin}");
    }
    assert_eq!(each("LR", &build(SWEEP, &["--set", "vars.lr=7e-4"])), ["7e-4", "7e-4"]);

    let folder =
        Scratch::with(&[("sweep.toml", &format!("extends = 'base.toml'\n{SWEEP}")), ("base.toml", "vars.lr = 9")]);
    let child = |keys: &str| {
        folder.write("child.toml", format!("extends = 'sweep.toml'\n{keys}"));
        each("LR", &folder.pwc(&["build", "child.toml", "--output-format=json", "--deny-warnings"]).objects())
    };
    assert_eq!(child("vars.seed = 1"), ["1e-4", "3e-4", "0.10"]);
    assert_eq!(child("sweep.lr = [2]"), ["2", "2"]);
    assert_eq!(child("unset = 'sweep.lr'"), ["9", "9"]);
    assert_eq!(child("unset = 'sweep'\nvars.seed = 1"), ["9"]);
}

#[test]
fn a_list_of_tables_varies_several_things_hardware_included() {
    let spec = r#"name = "scale"
run_id = "${{ vars.model.size | slug }}"
image = "app:1"
accelerator = "${{ vars.model.on }}"
env.MODEL = "${{ vars.model.size }} ${{ vars.model.steps }}"
vars.model.steps = 10
sweep.model = [{ size = "1.5B", on = "v6e-16" }, { size = "70b", on = "v6e-64", steps = 5 }]
"#;
    let runs = build(spec, &["--deny-warnings"]);
    assert_eq!(Vec::from_iter(runs.iter().map(name_of)), ["scale-1-5b", "scale-70b"]);
    assert_eq!(each("MODEL", &runs), ["1.5B 10", "70b 5"]);
    let hosts = runs.iter().map(|run| replicated_job(run, "worker")["template"]["spec"]["parallelism"].clone());
    assert_eq!(Vec::from_iter(hosts), [4, 16]);
    assert_eq!(each("MODEL", &build(spec, &["--set", "vars.model.size=70b"])), ["70b 5"]);
    assert_eq!(each("MODEL", &build(spec, &["--set", "vars.model.steps=1"])), ["1.5B 1", "70b 1"]);
}

#[test]
fn a_mistake_is_reported_once_with_the_runs_that_have_it() {
    let spec = r#"name = "job"
run_id = "n${{ vars.n }}-s${{ vars.seed }}"
image = "app:1"
accelerator = "v6e-16"
slices = "${{ vars.n }}"
queue = "q"
sweep = { n = [1, 3, 4], seed = [0, 1] }
cluster.pools.v6e = { accelerator = "v6e-16", slices = 2 }
cluster.queues.q.quota.v6e.slices = 2
"#;
    let error = sole(spec);
    assert_eq!(error.code, "over-quota");
    assert_eq!(error.runs, ["job-n3-s0", "job-n3-s1", "job-n4-s0", "job-n4-s1"]);
    let told = try_build(spec, &[]);
    assert!(told.stdout.is_empty() && told.stderr.contains("in 4 of 6 runs, with `n` = `3` or `4`: `job-n3-s0`, "));

    // Two mistakes at one place stay two.
    let two = diagnostics(&SWEEP.replace("${{ name }}", "$(A)$(B)"), &[]);
    assert!(two.len() == 2 && two.iter().all(|found| found.runs.len() == 6), "{two:#?}");
    assert!(try_build(&format!("imag = 1\n{SWEEP}"), &[]).stderr.contains("in all 6 runs"));
}

#[test]
fn bad_sweeps_get_one_diagnostic_at_the_key() {
    let numbers = |count: usize| format!("{:?}", Vec::from_iter(0..count));
    let many: String = (0..80).map(|axis| format!("a{axis} = [0, 1]\n")).collect();
    for (from, to, code, culprit) in [
        ("[0, 1]", "[]".to_owned(), "invalid-value", "seed = "),
        ("[0, 1]", "0".to_owned(), "wrong-type", "seed = "),
        ("[0, 1]", "'${{ vars.seeds }}'".to_owned(), "bad-expression", "seed = "),
        ("[sweep]", "[swep]".to_owned(), "unknown-key", "[swep]"),
        ("[0, 1]", "[0, 1, 0]".to_owned(), "duplicate-entry", "seed = "),
        ("[0, 1]", "[0, 1".to_owned(), "syntax", "seed = "),
        ("[0, 1]", numbers(334), "limit-exceeded", "[sweep]"),
        ("[0, 1]", "[0, 1]\nnodes = [1, 2]".to_owned(), "no-effect", "nodes = "),
        ("image", "run_id = 's${{ vars.seed }}'\nimage".to_owned(), "name-clash", "run_id = "),
        ("image", "run_id = 'x'\nname_hash = true\nimage".to_owned(), "name-clash", "run_id = "),
        ("image", "vars.seed = 3\nimage".to_owned(), "no-effect", "vars.seed = "),
        ("[sweep]\nlr = [1e-4, 3e-4, 0.10]\nseed = [0, 1]", "sweep = [1]".to_owned(), "wrong-type", "sweep = "),
    ] {
        let spec = SWEEP.replace(from, &to);
        let found = sole(&spec);
        assert!(found.code == code && found.line_of(&spec).starts_with(culprit), "{spec}\n{found:#?}");
    }
    assert_eq!(refused(&format!("{SWEEP}{many}"), &[])[0].code, "limit-exceeded");
    let pinned = run_names(&SWEEP.replace("[0, 1]", &numbers(5000)), &["--set", "vars.seed=4999"]);
    assert_eq!(pinned.len(), 3);
}

#[test]
fn runs_see_the_pools_of_a_cluster_that_is_built_beside_them() {
    let cluster = "[cluster.pools]\nspot = { accelerator = 'v6e-16', slices = 2, capacity = 'spot' }
firm = { accelerator = 'v6e-16', slices = 2 }\n[cluster.queues.q]\nquota = { spot.slices = 2, firm.slices = 2 }\n";
    let spec = "name = 'job'\nimage = 'app:1'\naccelerator = 'v6e-16'\nqueue = 'q'\npriority = 'medium'
slices = '${{ vars.n }}'\nsweep.n = [1, 2]\n";
    let extending = format!("extends = 'cluster.toml'\n{spec}");
    let folder = Scratch::with(&[("cluster.toml", cluster), ("a.toml", spec), ("b.toml", &extending)]);
    let runs = |paths: &[&str]| {
        let objects = folder.pwc(&[&["build", "--output-format=json"], paths].concat()).objects();
        Vec::from_iter(all_of_kind(&objects, "JobSet").into_iter().cloned())
    };
    assert_eq!(runs(&["a.toml", "cluster.toml"]), runs(&["b.toml"]));
    assert_ne!(runs(&["a.toml"]), runs(&["b.toml"]));
}

#[test]
fn diff_pairs_only_workloads_that_are_the_same_run() {
    let totals = |old: &str, new: &str| {
        let outcome = Scratch::with(&[("old.toml", old), ("new.toml", new)]).pwc(&["diff", "old.toml", "new.toml"]);
        outcome.stdout.lines().last().unwrap().to_owned()
    };
    assert_eq!(totals(SWEEP, &SWEEP.replace("[0, 1]", "[2, 0, 1]")), "Objects: 3 added.");
    let single = SWEEP.replace("1e-4, 3e-4, ", "");
    assert_eq!(totals(&single, &single.replace("[0, 1]", "[0, 2]")), "Objects: 1 added, 1 removed.");
    let hashed = format!("name_hash = true\n{SWEEP}");
    assert_eq!(totals(&hashed, &hashed.replace("app:1", "app:2")), "Objects: 6 to recreate.");
    let (dpo, orca) = ("name = 'dpo'\nimage = 'rl:1'", "name = 'orca'\nimage = 'orca:1'");
    assert_eq!(totals(dpo, orca), "Objects: 1 added, 1 removed.");
}

#[test]
fn run_asks_for_one_run_of_a_sweep() {
    let folder = Scratch::with(&[(SPEC, SWEEP)]);
    let outcome = run(pwc_command(folder.path()).args(["run", SPEC, "--set=vars.seed=0"]).env("PATH", ""), b"");
    assert!(outcome.stderr.contains("gives 3 workloads") && outcome.stderr.contains("pin each axis"), "{outcome:?}");
}

#[test]
fn wait_asks_for_the_runs_of_one_namespace() {
    let folder = Scratch::with(&[(SPEC, SWEEP)]);
    let arguments = ["wait", SPEC, "--set=namespace=team-${{ vars.seed }}"];
    let outcome = run(pwc_command(folder.path()).args(arguments).env("PATH", ""), b"");
    assert!(outcome.stderr.contains("choose the runs of one namespace"), "{outcome:?}");
}

#[test]
fn plan_counts_the_runs_that_their_queue_admits_together() {
    let spec = "name = 'job'\nimage = 'app:1'\naccelerator = 'v6e-16'\nqueue = 'q'\nslices = '${{ vars.n }}'\nsweep.n = [2, 3, 1, 4]\n";
    let cluster =
        "cluster.pools.v6e = { accelerator = 'v6e-16', slices = 20 }\ncluster.queues.q.quota.v6e.slices = 4\n";
    let folder = Scratch::with(&[("job.toml", spec), ("cluster.toml", cluster)]);
    let plan = |more: &[&str]| folder.pwc(&[&["plan", "job.toml"], more].concat()).ok().to_owned();
    for (more, words) in [
        (&["cluster.toml"][..], "fits 2 of 4 runs at once. The others wait"),
        (&["cluster.toml", "--set=sweep.n=[1, 3]"], "fits 2 of 2 runs at once.\n"),
        (&["--set=cluster.pools.v6e={ accelerator = 'v6e-16', slices = 6 }"], "fits 3 of 4 runs"),
        (&[], "With the quota of queue `q`"),
        (&["--set=unset=queue"], "all start at once"),
    ] {
        assert!(plan(more).contains(words), "{more:?}\n{}", plan(more));
    }
    assert_eq!(plan(&[]).matches("Must exist already").count(), 1);
    folder.write("cluster.toml", format!("{cluster}cluster.queues.q.strategy = 'strict'"));
    assert!(plan(&["cluster.toml"]).contains("fits 1 of 4 runs"));
}

#[test]
fn plan_counts_each_run_in_its_own_queue_and_cluster() {
    let spec = "name = 'job'\nimage = 'app:1'\naccelerator = 'v6e-16'\nrun_id = '${{ vars.a }}-${{ vars.n }}'\nsweep.n = [1, 2, 3]";
    let cluster = |queue: &str, slices: u32| {
        format!(
            "cluster.pools.{queue} = {{ accelerator = 'v6e-16', slices = {slices} }}\ncluster.queues.{queue} = {{}}"
        )
    };
    let folder = Scratch::with(&[("x.toml", &cluster("x", 1)), ("y.toml", &cluster("y", 2))]);
    folder.write("job.toml", format!("{spec}\nsweep.a = ['x', 'y']\nqueue = '${{{{ vars.a }}}}'"));
    let plan = folder.pwc(&["plan", "job.toml", "x.toml", "y.toml"]).ok().to_owned();
    assert!(plan.contains("queue `x` fits 1 of 3 runs") && plan.contains("queue `y` fits 2 of 3 runs"), "{plan}");

    let pool = "cluster.pools.p = { accelerator = 'v6e-16', slices = '${{ vars.a }}' }";
    folder.write("job.toml", format!("{spec}\nsweep.a = [1, 2]\nqueue = 'q'\n{pool}\ncluster.queues.q = {{}}"));
    let plan = folder.pwc(&["plan", "job.toml"]).ok().to_owned();
    for words in ["`[cluster]` of `job-1-1`, queue `q` fits 1 of 3", "`[cluster]` of `job-2-1`, queue `q` fits 2 of 3"]
    {
        assert!(plan.contains(words), "{plan}");
    }
    let two_clusters = folder.pwc(&["plan", "job.toml", "--set=cluster.name=c${{ vars.a }}"]);
    assert!(two_clusters.stderr.contains("these runs are for two clusters"), "{two_clusters:?}");
}

#[test]
fn a_syntax_error_does_not_make_tables_look_alike() {
    for (one, other) in [("size = 7b", "size = 13b"), ("size: 7", "size: 13")] {
        let spec =
            format!("name = 'a'\nimage = 'a:${{{{ vars.m.size }}}}'\n[[sweep.m]]\n{one}\n[[sweep.m]]\n{other}\n");
        let codes = Vec::from_iter(diagnostics(&spec, &[]).into_iter().map(|found| found.code));
        assert_eq!(codes, ["syntax", "syntax"], "{spec}");
    }
}

//! A sweep's spec stands for all its runs, at the cost of one.

use super::*;

const SWEEP: &str = r#"
name = "search"
run_id = "n${{ vars.n }}"
accelerator = "v6e-16"
image = "example.com/train:1"
command = 'python3 /code/train.py "$@"'
flags = { n = "${{ vars.n }}", out = "gs://runs/${{ name }}", note = "a b $HOME" }
xla_flags.xla_tpu_scoped_vmem_limit_kib = 98304
mounts.code = { path = "/code", files = ["train.py"] }
"#;

impl User<'_> {
    fn write_sweep(&self, runs: usize) {
        self.folder.write("train.py", "print(1)\n");
        self.folder.write("sweep.toml", format!("{SWEEP}sweep.n = {:?}\n", Vec::from_iter(0..runs)));
    }

    /// Runs pwc with the real kubectl behind a script that counts the calls.
    fn counted(&self, line: &str) -> (Outcome, usize) {
        self.folder.write("calls", "");
        (self.pwc_with_kubectl(line, r#"echo >>calls; exec kubectl "$@""#), self.folder.read("calls").len())
    }
}

#[test]
#[ignore = "needs kube-apiserver and the CRDs"]
fn the_calls_for_a_sweep_do_not_grow_with_its_runs() {
    let cluster = Cluster::start(NEW_CRDS);
    let calls = |namespace, runs: usize| {
        let user = User::new(&cluster, namespace);
        user.write_sweep(runs);
        let count = |line: &str, code, objects| {
            let (outcome, calls) = user.counted(line);
            assert_eq!(outcome.code, code, "{line}: {outcome:?}");
            assert_eq!(user.kubectl(&["get", "jobsets,configmaps", "-o", "name"]).lines().count(), objects, "{line}");
            calls
        };
        let applied = [count("apply sweep.toml", 0, runs + 1), count("apply sweep.toml", 0, runs + 1)];
        user.folder.write("train.py", "print(2)\n");
        let recreated = count("apply sweep.toml --recreate", 0, runs + 1);
        assert_eq!(items(&user.list("sweep.toml")).len(), runs);
        let watched = [count("list sweep.toml", 0, runs + 1), count("wait sweep.toml --timeout 0", 124, runs + 1)];
        [applied, watched, [recreated, count("delete sweep.toml --yes", 0, 0)]].concat()
    };
    let (few, many) = (calls("few", 2), calls("many", 60));
    println!("calls of apply, apply again, list, wait, apply --recreate and delete: {many:?}");
    assert_eq!(few, many);
    // A garbage collector would remove the old files itself, and save `--recreate` and `delete` two calls each.
    assert!(many.iter().zip([5, 4, 6, 6, 13, 9]).all(|(calls, most)| (1..=most).contains(calls)), "{many:?}");
}

#[test]
#[ignore = "needs kube-apiserver and the CRDs"]
fn each_run_arrives_with_its_values_and_wait_ends_when_all_have() {
    let cluster = Cluster::start(NEW_CRDS);
    let user = User::new(&cluster, "team");
    user.write_sweep(3);
    user.pwc("apply sweep.toml train.toml").ok();
    assert_eq!(user.kubectl(&["get", "jobsets", "-l", "pwc.dev/name=search", "-o", "name"]).lines().count(), 3);
    let stored = user.get("jobset/search-n2");
    assert_eq!(stored["metadata"]["annotations"]["pwc.dev/sweep"], r#"{"n":"2"}"#);
    let pod = children(&stored).into_iter().find(|child| child["kind"] == "Pod").unwrap();
    let main = container(&pod, "main");
    assert!(argv(&pod, main).ends_with(&["n=2", "out=gs://runs/search-n2", "note=a b $HOME"].map(String::from)));
    assert_eq!(env(main, "LIBTPU_INIT_ARGS"), Some("--xla_tpu_scoped_vmem_limit_kib=98304"));

    user.set_status("jobset/search-n0", ended("Completed", "done"));
    user.set_status("jobset/search-n1", ended("Failed", "out of restarts"));
    assert_eq!(user.pwc("wait sweep.toml --timeout 0").code, 124);
    user.pwc("wait sweep.toml --set vars.n=0").ok();
    user.set_status("jobset/search-n2", ended("Completed", "done"));
    assert_fails(&user.pwc("wait sweep.toml"), 125, "search-n1");

    user.pwc("delete sweep.toml --set vars.n=1 --yes").ok();
    user.pwc("wait sweep.toml").ok();
    user.pwc("delete sweep.toml --yes").ok();
    assert_eq!(names(&user.list("")), ["train"]);
}

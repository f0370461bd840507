//! `pwc import --gcluster`, and the keys that its flags need.

use serde_json::{Value, json};

use crate::support::*;

const JOB: &str = "./gcluster job submit --name demo --queue q --image a:1 --command 'python3 train.py'";
const PATHWAYS: &str = "--compute-type v6e-16 --pathways --pathways-gcs-location gs://scratch";

fn import(line: &str) -> Outcome {
    pwc(&["import", "--gcluster", "--", line])
}

fn spec(flags: &str) -> toml::Table {
    import(&format!("{JOB} {flags}")).ok().parse().unwrap()
}

#[test]
fn the_defaults_are_written_out_and_follow_the_name() {
    let line = format!("{JOB} --compute-type tpu7x --topology 2x2x2 --env HEAD=demo-main-job-0-0.demo");
    let objects = build(import(&line).ok(), &["--set", "name=other"]);
    let (jobset, pod) = (only(&objects, "JobSet"), pod(&objects, "main-job"));
    assert_eq!(jobset["metadata"]["labels"]["gcluster.google.com/workload"], "other");
    assert_eq!(jobset["spec"]["ttlSecondsAfterFinished"], 3600);
    assert_eq!(jobset["spec"]["failurePolicy"]["maxRestarts"], 1);
    assert_eq!(pod["spec"]["hostNetwork"], true);
    assert_eq!(names(&pod["spec"]["containers"]), ["workload-container-1", "workload-container-2"]);
    assert_eq!(env(container(pod, "workload-container-1"), "HEAD"), Some("other-main-job-0-0.other"));
}

#[test]
fn each_flag_becomes_its_key() {
    let cases = [
        ("--compute-type v6e-4 --topology 4x8 --num-slices 2", "accelerator = 'v6e-32'\nslices = 2"),
        ("--compute-type ct6e-standard-4t --topology=4x4", "accelerator = 'v6e-16'"),
        (
            "--compute-type h100-mega-80gb-8 --num-nodes 2 --verbose",
            "nodes = 2\ngpu_network = 'none'\nenv.NCCL_DEBUG = 'INFO'",
        ),
        ("--compute-type n2-standard-32 --num-slices 3", "nodes = 3\nresources.cpu = 30"),
        ("--compute-type h100-80gb-8 --num-slices 3 --num-nodes 2", "nodes = 6\ngpu_network = 'none'"),
        ("--compute-type n2-standard-4", "avoid_nodes.'cloud.google.com/gke-nodepool' = 'default-pool'"),
        (
            "--compute-type l4-1 --restarts=3 --restart-on-exit-codes 0,42,7",
            "max_restarts = 3\nrestart_on_exit_codes = [7, 42]",
        ),
        ("--compute-type l4-1 --gke-ttl-after-finished 1h30m --grace-period 120", "ttl = '1h30m'\ngrace_period = '2m'"),
        ("--compute-type l4-1 --priority gold --gke-namespace ml", "priority_class = 'gold'\nnamespace = 'ml'"),
        ("--compute-type l4-1 --image-pull-secret a,b -nshort", "pull_secrets = ['a', 'b']\nname = 'short'"),
        (
            "--compute-type l4-1 --node-constraint 'zone=a|b,disk=ssd'",
            "node_selector = { zone = ['a', 'b'], disk = 'ssd' }",
        ),
        ("--compute-type tpu7x-16 --placement-policy p", "placement_policy = 'p'"),
        ("--compute-type v6e-16 --placement-policy p", "node_selector.'cloud.google.com/gke-placement-group' = 'p'"),
        (
            "--compute-type v6e-16 --gke-nap-provisioning spot",
            "capacity = 'spot'\nnode_selector.'cloud.google.com/gke-provisioning' = 'spot'",
        ),
        ("--compute-type v6e-16 --gke-nap-provisioning reservation --gke-nap-reservation r", "reservation = 'r'"),
        (
            "--compute-type l4-1 --mount gs://sets:/data,claim:/out:rw --mount 'gs://logs;/logs;rw;options=a,b'",
            "mounts.vol-0 = { path = '/data', bucket = 'sets', read_only = true }
             mounts.vol-1 = { path = '/out', pvc = 'claim' }
             mounts.vol-2 = { path = '/logs', bucket = 'logs', options = 'a,b' }",
        ),
        (
            "--compute-type v6e-16 --gke-mtc-enabled --gke-mtc-ramdisk-dir /ram",
            "mounts.cache = { path = '/ram', checkpoint = 'multi-tier' }",
        ),
        (
            &format!("{PATHWAYS} --num-slices 2 --pathways-elastic-slices 1 --pathways-head-np np"),
            "elastic_slices = 1\nmax_slice_restarts = 1\nhead.node_selector.'cloud.google.com/gke-nodepool' = 'np'",
        ),
    ];
    for (flags, keys) in cases {
        let spec = spec(flags);
        for (key, value) in keys.parse::<toml::Table>().unwrap() {
            assert_eq!(spec.get(&key), Some(&value), "{flags}");
        }
    }
}

#[test]
fn pathways_flags_reach_their_programs() {
    let flags = "--pathways-worker-image w:1 --pathways-worker-env A=1 --pathways-server-args '--a=1 --b=2'";
    let objects = build(import(&format!("{JOB} {PATHWAYS} {flags}")).ok(), &[]);
    let worker = container(pod(&objects, "pathways-worker"), "pathways-worker");
    assert_eq!((text(&worker["image"]), env(worker, "A")), ("w:1", Some("1")));
    assert!(strings(&container(pod(&objects, "pathways-head"), "pathways-rm")["args"]).ends_with(&["--a=1", "--b=2"]));
    for (flag, mode) in [
        ("--pathways-headless", "headless"),
        ("--pathways-deploy-sps", "shared"),
        ("--pathways-run-sps-workload s", "client"),
    ] {
        assert_eq!(spec(&format!("{PATHWAYS} {flag}"))["pathways"]["mode"].as_str(), Some(mode));
    }
}

#[test]
fn a_flag_without_a_counterpart_is_named_with_what_to_do() {
    let unused = "--cluster c --location l --project p --skip-prereqs --platform x --cpu-affinity numa --timeout 1h \
                  --await-job-completion --enable-ml-diagnostics --ml-diagnostics-image m --dry-run-out f \
                  --ml-diagnostics-telemetry-port 1 --gke-custom-templates-path t --pathways-head-np n --topology 2x2";
    let outcome = import(&format!("{JOB} --compute-type l4-1 {unused}"));
    for flag in unused.split(' ').filter(|word| word.starts_with("--")) {
        assert!(outcome.code == 0 && outcome.stderr.contains(&format!("`{flag}` is left out: ")), "{}", outcome.stderr);
    }
    for (folder, files) in [("src/", "src/."), (".", "."), ("..", "../."), ("/home/me", "/home/me/.")] {
        let outcome = import(&format!("job submit -n demo -B python:3.12 -b {folder} -e run --compute-type l4-1"));
        assert!(outcome.stderr.contains(&format!("files = [\"{files}\"]")), "{}", outcome.stderr);
    }
}

#[test]
fn a_faulty_command_is_told_why() {
    for (line, words) in [
        (format!("{JOB} --compute-typ l4-1"), "did you mean `--compute-type`?"),
        (format!("{JOB} --compute-type v6e-16 --num-nodes 2"), "does not go with TPUs"),
        (format!("{JOB} --compute-type l4-1 --mount /data"), "is not a mount"),
        (format!("{JOB} --compute-type l4-1 --gke-nap-reservation r"), "only with that"),
        (format!("{JOB} --compute-type l4-1 --grace-period soon"), "a length of time"),
        (format!("{JOB} --compute-type"), "needs a value"),
        (JOB.to_owned(), "`--compute-type` is missing"),
        ("gcluster job cancel demo".to_owned(), "`pwc delete` does its job"),
    ] {
        let outcome = import(&line);
        assert!(outcome.code == 1 && outcome.stderr.contains(words), "{line}\n{}", outcome.stderr);
    }
}

const HEAD: &str = "name = 'job'\nimage = 'a:1'\n";

fn codes(spec: &str) -> Vec<String> {
    diagnostics(&format!("{HEAD}{spec}"), &[]).into_iter().map(|found| found.code).collect()
}

#[test]
fn a_list_in_node_selector_is_an_affinity_and_imports_again() {
    let yaml = try_build(&format!("{HEAD}capacity = 'on-demand'\nnode_selector.zone = ['a', 1]"), &[]);
    let objects = yaml.objects();
    let required =
        &pod(&objects, "worker")["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    let rules = items(&required["nodeSelectorTerms"][0]["matchExpressions"]);
    assert_eq!((&rules[0], rules.len()), (&json!({"key": "zone", "operator": "In", "values": ["a", "1"]}), 2));
    let imported = Scratch::new().pwc_with_stdin(&["import", "-"], &yaml.stdout);
    assert!(
        imported.ok().contains("zone = [\"a\", \"1\"]") && !imported.stdout.contains("patch"),
        "{}",
        imported.stdout
    );

    assert_eq!(codes("node_selector.zone = []"), ["invalid-value"]);
    let derived = "accelerator = 'v6e-16'\nnode_selector.'cloud.google.com/gke-tpu-topology'";
    assert_eq!(codes(&format!("{derived} = ['2x4', '8x8']")), ["conflicting-keys"]);
}

#[test]
fn flex_start_takes_several_slices_and_has_quota_of_its_own() {
    let job = "accelerator = 'v6e-16'\nslices = 2\nqueue = 'q'\n";
    let pool = "[cluster.pools.flex]\naccelerator = 'v6e-16'\nslices = 2\n";
    let flex = "capacity = 'flex-start'\n";
    for spec in [format!("{job}{flex}"), format!("{job}{flex}{pool}{flex}")] {
        let objects = build(&format!("{HEAD}{spec}"), &["--target", "kueue,jobset"]);
        let (pod, flavor) = (&pod(&objects, "worker")["spec"], &only(&objects, "ResourceFlavor")["spec"]);
        assert_eq!(pod["nodeSelector"]["cloud.google.com/gke-flex-start"], "true");
        assert_eq!(flavor["nodeLabels"]["cloud.google.com/gke-flex-start"], "true");
        let is_flex = |it: &Value| it["key"] == "pwc.dev/capacity" && it["value"] == "flex-start";
        assert!(items(&flavor["nodeTaints"]).iter().any(is_flex) && items(&pod["tolerations"]).iter().any(is_flex));
        assert!(all_of_kind(&objects, "AdmissionCheck").is_empty());
    }
    assert_eq!(codes(&format!("{job}{flex}{pool}")), ["no-pool"]);
    assert_eq!(codes(&format!("{job}{pool}{flex}")), ["no-pool"]);
}

#[test]
fn a_tpu7x_sub_slice_asks_for_a_partition() {
    let spec = |shape: &str| {
        format!(
            "accelerator = 'tpu7x-{shape}'\nslicing = 'sub'\nqueue = 'q'\n\
             cluster.pools.cube = {{ accelerator = 'tpu7x-4x4x8', slicing = 'sub' }}"
        )
    };
    let objects = build(&format!("{HEAD}{}", spec("2x2x4")), &["--target", "kueue,jobset"]);
    let level = "cloud.google.com/gke-tpu-partition-2x2x4-id";
    assert_eq!(pod(&objects, "worker")["metadata"]["annotations"]["kueue.x-k8s.io/podset-required-topology"], level);
    assert!(items(&only(&objects, "Topology")["spec"]["levels"]).iter().any(|it| it["nodeLabel"] == level));
    assert_eq!(codes(&spec("4x4x4")), ["invalid-hardware"]);
}

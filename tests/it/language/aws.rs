//! AWS's machines.

use serde_json::json;

use crate::support::*;

const P5: &str = "name = 'a'\nimage = 'app:1'\naccelerator = 'p5.48xlarge'\nnodes = 2\n";
const EFA: &str = "vpc.amazonaws.com/efa";

#[test]
fn each_type_gets_its_devices_and_nothing_of_gke() {
    let (gpu, neuron) = ("nvidia.com/gpu", "aws.amazon.com/neuron");
    for (name, resource, chips, cards, processes) in [
        ("p4d.24xlarge", gpu, "8", "4", "8"),
        ("p4de.24xlarge", gpu, "8", "4", "8"),
        ("p5.48xlarge", gpu, "8", "32", "8"),
        ("p5e.48xlarge", gpu, "8", "32", "8"),
        ("ml.p5en.48xlarge", gpu, "8", "16", "8"),
        ("p6-b200.48xlarge", gpu, "8", "8", "8"),
        ("p6-b300.48xlarge", gpu, "8", "16", "8"),
        ("p6e-gb200.36xlarge", gpu, "4", "4", "4"),
        ("trn1.32xlarge", neuron, "16", "8", "32"),
        ("trn1n.32xlarge", neuron, "16", "16", "32"),
        ("trn2.48xlarge", neuron, "16", "16", "64"),
    ] {
        let spec = format!(
            "{P5}queue = 'q'\ncluster.queues.q = {{}}\ncluster.pools.p = {{ accelerator = 'p5.48xlarge', nodes = 2 }}"
        );
        let objects = build(&spec.replace("p5.48xlarge", name), &["--target=kueue,jobset"]);
        let whole = json!(objects).to_string().replace("google.com/tpu", "");
        assert!(!["gke", "google", "/home/kubernetes"].iter().any(|word| whole.contains(word)), "{whole}");

        let pod = pod(&objects, "worker");
        let main = container(pod, "main");
        assert_eq!(pod["spec"]["nodeSelector"], json!({"node.kubernetes.io/instance-type": name}));
        assert_eq!(pod["spec"]["tolerations"][0]["key"], resource);
        assert_eq!([&main["resources"]["limits"][resource], &main["resources"]["limits"][EFA]], [chips, cards]);
        assert_eq!(main["resources"]["limits"]["hugepages-2Mi"].is_null(), name.starts_with("p6e"));
        assert_eq!(names(&pod["spec"]["volumes"]), ["dshm"]);
        let first = jobset_pod(only(&objects, "JobSet"), "worker", 0, 0);
        assert_eq!(environment(&first, container(&first, "main"))["PET_NPROC_PER_NODE"], processes);
    }
}

#[test]
fn efa_is_for_several_nodes_and_yields_to_the_spec() {
    let resources = |spec: &str| container(pod(&build(spec, &[]), "worker"), "main")["resources"].clone();
    assert!(resources(&P5.replace("nodes = 2", ""))["limits"][EFA].is_null());
    assert!(resources(&format!("{P5}gpu_network = 'none'"))["limits"][EFA].is_null());
    assert!(resources(P5)["limits"]["memory"].is_null());
    let own = resources(&format!("{P5}resources = {{ memory = '1Ti', '{EFA}' = 4 }}"));
    assert_eq!([&own["requests"]["memory"], &own["requests"][EFA]], ["1Ti", "4"]);
}

#[test]
fn hosts_stay_within_the_fabrics_reach() {
    let level = |spec: &str| {
        let affinity = pod(&build(spec, &[]), "worker")["spec"]["affinity"]["podAffinity"].clone();
        affinity["requiredDuringSchedulingIgnoredDuringExecution"][0]["topologyKey"].clone()
    };
    let rack = P5.replace("p5.48xlarge", "p6e-gb200.36xlarge") + "compute_domain = true";
    assert_eq!(level(P5), "topology.kubernetes.io/zone");
    assert_eq!(level(&rack), "nvidia.com/gpu.clique");
    assert_eq!(level(&rack.replace("nodes = 2", "nodes = 19")), "topology.kubernetes.io/zone");
    assert!(level(&format!("{P5}node_selector.'topology.kubernetes.io/zone' = 'us-west-2a'")).is_null());
}

#[test]
fn what_cannot_run_is_refused_at_its_key() {
    let pool = "queue = 'q'\ncluster.queues.q = {}\ncluster.pools.p = { accelerator = 'p5.48xlarge', nodes = 1 }";
    for (more, culprit, words) in [
        ("gpu_network = 'rdma'", "gpu_network", "`\"efa\"` or `\"none\"`"),
        ("capacity = 'spot'", "capacity", "node_selector"),
        ("chips_per_host = 4", "chips_per_host", "has 8"),
        ("resources.memory = '3Ti'", "memory", "2Ti"),
        ("resources.'vpc.amazonaws.com/efa' = 33", "efa", "has 32"),
        ("mounts.d = { path = '/d', bucket = 'data' }", "bucket", "pvc"),
        (pool, "nodes = 2", "p5.48xlarge"),
        (&pool.replace("p5.48", "p4d.24"), "p5.48xlarge", "no such pool"),
    ] {
        let error = refused_at(&format!("{P5}{more}"), culprit);
        assert!(error.mentions(words), "{more}\n{error:#?}");
    }
    assert!(refused_at(&P5.replace("p5.48xlarge", "trn2"), "trn2").mentions("`trn2.48xlarge`"));
}

#[test]
fn trainium_written_as_a_cpu_job_still_fits_its_pool() {
    let nodes = "node_selector.'node.kubernetes.io/instance-type' = 'trn1.32xlarge'\n\
                 resources = { cpu = 100, 'aws.amazon.com/neuron' = 16 }\n";
    let spec =
        format!("name = 'a'\nimage = 'app:1'\nqueue = 'q'\n{nodes}[cluster.queues.q]\n[cluster.pools.p]\n{nodes}");
    assert!(warnings(&spec).is_empty());
}

#[test]
fn queues_for_aws_name_nothing_of_googles() {
    let derived = "name = 'a'\nimage = 'app:1'\nqueue = 'q'\naccelerator = 'p5.48xlarge'\n";
    let pooled = format!("{derived}[cluster.pools.p]\naccelerator = 'p5.48xlarge'\n");
    let declared = format!("{pooled}[cluster.queues.q]\n");
    for spec in [derived, &pooled, &declared] {
        let built = try_build(spec, &["--target", "jobset,kueue"]);
        assert!(built.ok().contains("ClusterQueue"));
        assert!(!built.stdout.contains("google") && !built.stdout.contains("gke"), "{}", built.stdout);
    }
}

#[test]
fn import_finds_the_machine() {
    for name in ["p5.48xlarge", "ml.trn2.48xlarge", "p6e-gb200.36xlarge"] {
        let spec = P5.replace("p5.48xlarge", name);
        let imported = Scratch::new().pwc_with_stdin(&["import", "-"], try_build(&spec, &[]).ok());
        assert!(
            !["patch", "resources", "node_selector"].iter().any(|it| imported.ok().contains(it)),
            "{}",
            imported.stdout
        );
        assert_eq!(build(&imported.stdout, &[]), build(&spec, &[]));
    }
}

#[test]
fn a_type_that_the_catalogue_lacks_is_not_taken_for_a_misspelling() {
    let error = refused_at("name = 'a'\nimage = 'a:1'\naccelerator = 'g5.12xlarge'", "g5");
    assert!(error.mentions("`node_selector`") && !error.mentions("did you mean"));
}

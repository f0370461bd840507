//! Keys of a pod that reach several fields at once, or that depend on other keys.

use serde_json::json;

use crate::support::*;

const JOB: &str = "name = 'a'\nimage = 'app:1'\n";
const SERVER: &str = "name = 'a'\nimage = 'app:1'\ntarget = 'lws'\nnodes = 2\nserve.port = 8000\n";

fn options(spec: &str) -> String {
    let objects = build(spec, &[]);
    let volume = named(&pod(&objects, "worker")["spec"]["volumes"], "data");
    text(&volume["csi"]["volumeAttributes"]["mountOptions"]).to_owned()
}

#[test]
fn run_as_reaches_the_pod_and_its_buckets() {
    let spec = format!("{JOB}run_as = {{ user = 7, group = 8 }}\n[mounts.data]\npath = '/d'\nbucket = 'data'\n");
    let context = json!({"runAsUser": 7, "runAsGroup": 8, "fsGroup": 8});
    assert_eq!(pod(&build(&spec, &[]), "worker")["spec"]["securityContext"], context);
    assert_eq!(options(&spec), "implicit-dirs,uid=7,gid=8");
    assert_eq!(options(&format!("{spec}options = 'file-system:uid:1'")), "file-system:uid:1,gid=8");
    assert!(warnings(&spec).is_empty());
    assert!(refused_at(&format!("{JOB}run_as.group = 8"), "run_as").mentions("`user`"));
}

#[test]
fn the_network_daemon_stays_root() {
    let spec =
        format!("{JOB}run_as.user = 7\naccelerator = 'a3-highgpu-8g'\nnodes = 2\nnetworks = ['a', 'b', 'c', 'd']");
    let objects = build(&spec, &[]);
    let user = |name| &container(pod(&objects, "worker"), name)["securityContext"]["runAsUser"];
    assert_eq!([user("tcpx-daemon"), user("main")], [&json!(0), &json!(null)]);
}

#[test]
fn a_cache_is_turned_on_and_given_its_place() {
    let bucket = format!("{JOB}[mounts.data]\npath = '/d'\nbucket = 'data'\n");
    let volumes = |spec: &str| pod(&build(spec, &[]), "worker")["spec"]["volumes"].clone();
    let (memory, disk) = (format!("{bucket}cache = 'memory'\n"), format!("{bucket}cache = 'disk'\n"));
    assert_eq!(options(&memory), "implicit-dirs,file-cache:max-size-mb:-1");
    assert_eq!(named(&volumes(&memory), "gke-gcsfuse-cache")["emptyDir"], json!({"medium": "Memory"}));
    assert_eq!(options(&format!("{disk}size = '2Gi'")), "implicit-dirs,file-cache:max-size-mb:2048");
    assert_eq!(names(&volumes(&disk)), ["data"]);
    refused_at(&format!("{memory}[mounts.more]\npath = '/e'\nbucket = 'more'\ncache = 'disk'"), "'disk'");
    refused_at(&format!("{JOB}[mounts.data]\npath = '/d'\npvc = 'data'\ncache = 'disk'"), "cache");
    refused_at(&format!("{disk}options = 'file-cache:max-size-mb:5'\nsize = '1Gi'"), "1Gi");
}

#[test]
fn a_whole_replica_drains_within_its_grace_period() {
    let objects = build(&format!("{SERVER}serve.drain = '1m'\nserve.service_port = 80\nserve.health = '/'"), &[]);
    for name in ["leader", "worker"] {
        let pod = pod(&objects, name);
        assert_eq!(container(pod, "main")["lifecycle"], json!({"preStop": {"sleep": {"seconds": 60}}}));
        assert_eq!(pod["spec"]["terminationGracePeriodSeconds"], 90);
    }
    assert_eq!(only(&objects, "Service")["spec"]["ports"], json!([{"name": "serve", "port": 80, "targetPort": 8000}]));
    assert_eq!(container(pod(&objects, "leader"), "main")["readinessProbe"]["httpGet"]["port"], 8000);
    refused_at(&format!("{SERVER}serve.drain = '1m'\ngrace_period = '30s'"), "drain");
    assert!(refused_at(&format!("{SERVER}serve.drain = '1m'\ncluster.kubernetes = '1.29'"), "drain").mentions("1.30"));
}

#[test]
fn import_writes_these_keys_and_no_patch() {
    let spec = format!(
        "{SERVER}serve.drain = '1m'\nserve.service_port = 80\nrun_as = {{ user = 7, group = 8 }}\n\
         mounts.data = {{ path = '/d', bucket = 'data', cache = 'memory' }}"
    );
    let imported = Scratch::new().pwc_with_stdin(&["import", "-"], try_build(&spec, &[]).ok());
    let imported = imported.ok();
    assert!(!imported.contains("patch"), "{imported}");
    assert_eq!(build(imported, &[]), build(&spec, &[]));
}

#[test]
fn a_job_restarts_either_pods_or_containers() {
    let job = |keys: &str| {
        let objects = build(&format!("{JOB}max_restarts = 1\n{keys}"), &[]);
        let job = &replicated_job(only(&objects, "JobSet"), "worker")["template"]["spec"];
        json!([job["backoffLimit"], job["template"]["spec"]["restartPolicy"], job["podFailurePolicy"].is_object()])
    };
    assert_eq!(job("max_pod_restarts = 3\nrestart_on_exit_codes = [42]"), json!([3, "Never", true]));
    assert_eq!(job("max_container_restarts = 3\nmax_pod_restarts = 0"), json!([3, "OnFailure", false]));
    assert_eq!(job("max_container_restarts = 0"), json!([0, "Never", false]));
    for other in ["max_pod_restarts = 1", "restart_on_exit_codes = [42]", "ignore_disruptions = true"] {
        refused_at(&format!("{JOB}max_restarts = 1\nmax_container_restarts = 3\n{other}"), "max_container_restarts");
    }
    let slice = warnings(&format!("{JOB}accelerator = 'v6e-16'\nmax_pod_restarts = 3"));
    assert!(slice[0].mentions("would hang"));
}

#[test]
fn an_lws_does_without_the_keys_of_a_job() {
    for key in ["max_pod_restarts = 3", "max_container_restarts = 3", "pod_timeout = '1h'"] {
        let spec = format!("{SERVER}{key}");
        assert!(warnings(&spec)[0].mentions("has no effect"), "{key}");
        assert_eq!(build(&spec, &[]), build(SERVER, &[]));
    }
}

#[test]
fn a_key_that_slips_below_job_annotations_is_noticed() {
    let found = warnings("name = 'a'\nimage = 'app:1'\n[job_annotations]\nteam = 'x'\nnodes = 4\n");
    assert_mentions(&found, &["`nodes` looks like the top-level key"]);
}

#[test]
fn a_full_hostname_must_fit_the_kernel() {
    // With a name of 15 characters, `NAME-worker-0-0.NAME.team.svc.cluster.local` has 65.
    let spec = |length, namespace| {
        format!("name = '{}'\nimage = 'a:1'\nnamespace = '{namespace}'\nfull_hostname = true\n", "a".repeat(length))
    };
    assert!(refused_at(&spec(15, "team"), "name =").mentions("has 14 characters"));
    assert!(warnings(&spec(15, "lab")).is_empty());
    assert!(warnings(&format!("{}host_network = true", spec(30, "team"))).is_empty());
    assert!(refused_at(&format!("{}target = 'lws'\nnodes = 2", spec(19, "team")), "name =").mentions("NAME-0-1.NAME"));
}

#[test]
fn rules_that_no_node_can_meet_are_refused() {
    for selector in ["'a'", "['a', 'b']"] {
        refused_at(&format!("{JOB}node_selector.zone = {selector}\navoid_nodes.zone = ['a', 'b']"), "avoid_nodes");
    }
    assert!(warnings(&format!("{JOB}node_selector.zone = ['a', 'b']\navoid_nodes.zone = 'a'")).is_empty());
    let spot = "node_selector.'cloud.google.com/gke-spot' = ['true']";
    refused_at(&format!("{JOB}capacity = 'on-demand'\n{spot}"), spot);
    refused_at(&format!("{JOB}avoid_nodes.zone = 'a b'"), "avoid_nodes");
}

#[test]
fn a_service_publishes_further_ports_and_imports_again() {
    let built = try_build(&format!("{SERVER}serve.ports.dashboard = 8265"), &[]);
    let dashboard = json!({"name": "dashboard", "port": 8265, "targetPort": 8265});
    assert_eq!(only(&built.objects(), "Service")["spec"]["ports"][1], dashboard);
    let imported = Scratch::new().pwc_with_stdin(&["import", "-"], &built.stdout);
    assert!(imported.ok().contains("ports = { dashboard = 8265 }") && !imported.stdout.contains("patch"));
    refused(&format!("{SERVER}serve.ports.again = 8000"), &[]);
}

//! Random specs that mix every feature. Most are meant to be valid, and none has to be.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{AWKWARD, BROKEN_BY_KUSTOMIZE};

/// Keys, values and kinds that some accepted spec must show.
pub const FEATURES: &str = "
    JobSet LeaderWorkerSet Service HorizontalPodAutoscaler PriorityClass ResourceFlavor ClusterQueue
    LocalQueue Topology AdmissionCheck ProvisioningRequestConfig
    namespace labels annotations priority priority_class max_restarts restart_on_exit_codes
    ignore_disruptions timeout ttl name_hash run_id sweep flags slices nodes replicas spot flex on-demand reservation
    placement_policy sub super containers_per_host networks gpu a3-highgpu-8g a3-megagpu-8g b200-8
    gb200-4 command args shell container_name env_from resources ports probes privileged capabilities
    service_account pull_secrets pod_labels pod_annotations grace_period scheduler host_network
    node_selector tolerations shm place sidecars init bucket pvc secret config_map host_path empty
    ramdisk multi-tier groups depends_on done_when leader head headless shared client elastic_slices
    max_slice_restarts xla_flags libtpu colocated_python serve health lws autoscale metric logs
    stack_traces xla_dump tensorboard pools taints spot-heads cloud.google.com/gke-nodepool cohort borrow lend priorities";

#[derive(Clone, Copy, PartialEq)]
enum Hardware {
    Tpu,
    Gpu,
    Cpu,
}

pub fn spec(rng: &mut Rng) -> Value {
    let mut draw = Draw(rng);
    let lws = draw.odds(40);
    let kind = draw.one(&[Hardware::Tpu, Hardware::Tpu, Hardware::Gpu, Hardware::Cpu]);
    let mut spec = draw.hardware(kind);
    let pool = spec.clone();
    spec["target"] = if lws { "lws" } else { "jobset" }.into();
    spec["name"] = draw.name(if lws { 52 } else { 47 }).into();

    let pathways = kind == Hardware::Tpu && draw.odds(45);
    let has_program = !pathways || draw.pathways(&mut spec);
    if has_program {
        draw.main_container(&mut spec);
    }
    draw.workload(&mut spec);
    draw.pod(&mut spec, has_program);
    if draw.odds(25) {
        draw.groups(&mut spec, pathways, lws);
    }
    if draw.odds(if lws { 60 } else { 10 }) {
        draw.serving(&mut spec, pathways);
    }
    if draw.odds(40) || spec["capacity"] == "flex" || spec.get("slicing").is_some() {
        draw.queue(&mut spec, pool);
    }
    spec
}

struct Draw<'a>(&'a mut Rng);

impl Draw<'_> {
    fn odds(&mut self, percent: u8) -> bool {
        self.0.u8(0..100) < percent
    }

    fn one<T: Clone>(&mut self, choices: &[T]) -> T {
        self.0.choice(choices).unwrap().clone()
    }

    fn any(&mut self, choices: Value) -> Value {
        self.one(choices.as_array().unwrap())
    }

    /// Gives each key of `options`, with these odds, one of its values.
    fn some(&mut self, table: &mut Value, percent: u8, options: Value) {
        for (key, choices) in options.as_object().unwrap() {
            if self.odds(percent) {
                table[key] = self.any(choices.clone());
            }
        }
    }

    fn text(&mut self) -> &'static str {
        let texts = if self.odds(95) { AWKWARD } else { BROKEN_BY_KUSTOMIZE };
        self.one(texts)
    }

    /// Often within a few characters of `limit`, or a word that YAML misreads.
    fn name(&mut self, limit: usize) -> String {
        match self.0.u8(0..10) {
            0 => self.one(&["on", "y", "null", "no", "e1", "a-0", "1a"]).into(),
            1..=3 => "n".repeat(self.0.usize(limit.saturating_sub(15).max(1)..=limit + 1)),
            _ => format!("job-{}", self.0.u16(..)),
        }
    }

    fn hardware(&mut self, kind: Hardware) -> Value {
        let networks = |count: u8| (0..count).map(|it| format!("net-{it}")).collect::<Vec<_>>();
        let rdma_networks = self.0.u8(7..=10);
        let mut keys = self.any(match kind {
            Hardware::Tpu => json!([
                {"accelerator": "v6e-16"},
                {"accelerator": "v6e-1"},
                {"accelerator": "v4-32"},
                {"accelerator": "v5litepod-256"},
                {"accelerator": "V5P", "topology": "4X4X8"},
                {"accelerator": "v5p-2x2x1"},
                {"accelerator": "v6e", "topology": "2x4", "chips_per_host": 8},
                {"accelerator": "tpu7x-4x4x4", "placement_policy": "cube"},
                {"accelerator": "tpu7x-2x2x2", "placement_policy": "p", "containers_per_host": 2},
                {"accelerator": "v6e-4x4", "slicing": "sub"},
                {"accelerator": "tpu7x-4x4x8", "slicing": "super"},
            ]),
            Hardware::Gpu => json!([
                {"accelerator": "l4-1"},
                {"accelerator": "a2-ultragpu-4g"},
                {"accelerator": "gpu", "chips_per_host": 8},
                {"accelerator": "a3-highgpu-8g", "networks": networks(4)},
                {"accelerator": "a3-megagpu-8g", "networks": networks(8)},
                {"accelerator": "b200-8", "networks": networks(9)},
                {"accelerator": "a3-ultragpu-8g", "networks": networks(rdma_networks)},
                {"accelerator": "gb200-4", "networks": networks(5), "placement_policy": "nvl"},
                {"accelerator": "b200-8", "gpu_network": "managed-rdma"},
                {"accelerator": "gb300-4", "compute_domain": true, "placement_policy": "nvl"},
                {"accelerator": "p5.48xlarge"},
                {"accelerator": "ml.trn1.32xlarge"},
                {"accelerator": "h200-141gb-8", "gpu_network": "none"},
            ]),
            Hardware::Cpu => {
                json!([{}, {"accelerator": "n2-standard-32"}, {"accelerator": "c3-highmem-88"}])
            }
        });
        let count = if kind == Hardware::Tpu { "slices" } else { "nodes" };
        self.some(&mut keys, 70, json!({count: [1, 2, 2, 3, 10, 11, 101]}));
        let reservations = ["res", "projects/p/reservations/r", "r/reservationBlocks/b"];
        match self.0.u8(0..8) {
            0..=2 => keys["capacity"] = self.one(&["on-demand", "spot", "flex"]).into(),
            3 => keys["reservation"] = self.one(&reservations).into(),
            _ => {}
        }
        keys
    }

    /// Returns whether the mode has a user program.
    fn pathways(&mut self, spec: &mut Value) -> bool {
        let mode = self.one(&["job", "job", "job", "job", "headless", "shared", "client"]);
        let mut table = json!({"mode": mode, "scratch": "gs://bucket/tmp", "version": "jax-0.10.0"});
        if mode == "client" {
            table["service"] = "team".into();
        } else {
            let component =
                json!([{"args": ["--v=1", self.text()], "env": {"A": self.text()}}, {"resources": {"cpu": 2}}]);
            self.some(&mut table, 20, json!({
                "xla_flags": [{"xla_a": 1, "megascale_b": "10m", "xla_c": true}],
                "libtpu": ["/mnt/bucket/libtpu.so"],
                "colocated_python": [{"image": "colocated:1"}, {"image": "c:1", "shm_size": "1Gi", "shm_path": "/shm"}],
                "rm": component,
                "worker": component,
            }));
            self.some(
                spec,
                25,
                json!({
                    "elastic_slices": [1],
                    "max_slice_restarts": [0, 5, 1_000_000_000],
                    "head": [{"exclusive": false}, {"node_selector": {"pool": "on"}, "grace_period": 5}],
                }),
            );
        }
        spec["pathways"] = table;
        matches!(mode, "job" | "client")
    }

    fn workload(&mut self, spec: &mut Value) {
        let options = json!({
            "namespace": ["lab", "on", "0", "n".repeat(63)],
            "labels": [{"on": "1e3", "example.com/a": ""}, {"a": "v".repeat(63), "0755": "y"}],
            "annotations": [{"example.com/note": self.text()}],
            "max_restarts": [0, 3, i32::MAX],
            "restart_on_exit_codes": [[42], [255, 1, "10-20", 15], ["1-255"]],
            "ignore_disruptions": [true],
            "timeout": ["90s", "7d", 1, 599, 600],
            "ttl": [0, "1h30m"],
            "name_hash": [true],
            "run_id": ["a1", 7, "007"],
            "sweep": [{"n": [self.text()]}, {"on": [{"y": 1.5}], "b": [true]}],
            "replicas": [1, 2, 10, 11],
        });
        self.some(spec, 20, options);
        match self.0.u8(0..6) {
            0 => spec["priority"] = self.one(&["very-low", "HIGH"]).into(),
            1 => spec["priority_class"] = self.one(&["on", "acme.batch"]).into(),
            _ => {}
        }
    }

    fn container(&mut self, port: u16) -> Value {
        let mut keys = json!({"image": "example.com/app:1.10", "env": {"TEXT": self.text()}});
        let options = json!({
            "command": [format!("echo {}", self.text()), ["app", self.text()], "a &&\n\tb | tee c\n"],
            "args": [[self.text(), self.text()]],
            "flags": [{"--a-b": self.text(), "on": 1}],
            "resources": [
                {"cpu": 1, "memory": "1024Mi"},
                {"cpu": {"request": "0.5"}, "memory": {"limit": "1e9"}},
                {"cpu": "100m", "ephemeral-storage": "1.5Gi"},
            ],
        });
        self.some(&mut keys, 50, options);
        self.some(
            &mut keys,
            15,
            json!({
                "shell": ["sh", "bash"],
                "pull_policy": ["Always", "ifnotpresent"],
                "workdir": ["/app", "/a b"],
                "env_from": [[{"secret": "s"}, {"config_map": "on", "optional": true}]],
                "ports": [{format!("p{port}"): port}, {format!("fifteen-ch-{port}"): port}],
                "claims": [{"on": {"class": "example.com", "count": 32}}, {"own": {"template": "1e3"}}],
                "tty": [true],
                "privileged": [true, false],
                "capabilities": [["SYS_PTRACE", "IPC_LOCK"]],
            }),
        );
        self.some(
            &mut keys["env"],
            15,
            json!({
                "ON": [1, true],
                "a.b-c": ["$(TEXT)", "$$(TEXT)"],
                "TOKEN": [{"secret": "s", "key": "1e3"}, {"config_map": "c", "key": "k", "optional": true}],
                "IP": [{"field": "status.podIP"}, {"field": "metadata.labels['a']"}],
            }),
        );
        keys
    }

    fn probes(&mut self, container: &mut Value) {
        let probe = json!([
            {"http": "/health", "port": 8000, "period": "5s"},
            {"tcp": 65535, "failures": 3},
            {"grpc": 1, "delay": "1m", "timeout": 2},
            {"exec": ["test", self.text()]},
        ]);
        let kind = self.one(&["startup", "readiness", "liveness"]);
        if self.odds(25) {
            container["probes"][kind] = self.any(probe);
        }
    }

    fn main_container(&mut self, spec: &mut Value) {
        for (key, value) in self.container(7001).as_object().unwrap() {
            spec[key] = value.clone();
        }
        self.probes(spec);
        self.some(
            spec,
            12,
            json!({
                "xla_flags": [{"xla_dump_hlo_as_text": true}],
                "container_name": ["jax-tpu", "0", "c".repeat(61), "c".repeat(63)],
                "debug": [{"logs": true}, {"stack_traces": true}, {"xla_dump": "gs://bucket/hlo", "logs": true}],
                "tensorboard": [{"project": "p", "region": "us-east5", "name": "tb", "experiment": "e"}],
            }),
        );
    }

    fn pod(&mut self, spec: &mut Value, has_program: bool) {
        let options = json!({
            "service_account": ["trainer", "no"],
            "run_as": [{"user": 0}, {"user": 1000, "group": i32::MAX}],
            "pull_secrets": [["a", "on"]],
            "pod_labels": [{"y": "n", "example.com/k": "0755"}],
            "pod_annotations": [{"note": self.text()}],
            "grace_period": [0, "5m"],
            "scheduler": ["binpack"],
            "host_network": [true],
            "node_selector": [{"zone": "007"}],
            "avoid_nodes": [{"zone": "on"}, {"example.com/rack": ["a", 1]}],
            "full_hostname": [true],
            "pod_timeout": [1, "2h"],
            "tolerations": [[{"key": "a", "operator": "Exists"}], [{"key": "b", "value": "true", "effect": "NoExecute", "tolerationSeconds": 5}]],
            "shm": ["1Gi", false],
        });
        self.some(spec, 15, options);
        let restarts = self.one(&["max_pod_restarts", "max_container_restarts"]);
        self.some(spec, 10, json!({restarts: [0, 3]}));
        for (table, port, percent) in [("sidecars", 7002, 30), ("sidecars", 7003, 10), ("init", 7004, 20)] {
            if self.odds(percent) {
                let mut container = self.container(port);
                self.some(&mut container, 30, json!({"on": ["all"]}));
                if table == "sidecars" {
                    self.probes(&mut container);
                }
                spec[table][self.name(63)] = container;
            }
        }
        let sources = json!([
            {"bucket": "bucket"},
            {"bucket": "gs://bucket/dir", "options": "implicit-dirs,uid=1", "read_only": true},
            {"bucket": "bucket", "cache": "memory", "size": "1Gi"},
            {"pvc": "claim", "sub_path": "a/b"},
            {"pvc": "fuse", "driver": "gcsfuse"},
            {"pvc": "daos", "driver": "parallelstore"},
            {"secret": "s"},
            {"config_map": "c"},
            {"files": ["."], "exclude": ["*.ckpt"]},
            {"host_path": "/var/log"},
            {"host_path": "/dev/gdrdrv", "host_path_type": "CharDevice"},
            {"empty": "disk"},
            {"empty": "memory", "size": "1Gi"},
            {"checkpoint": "ramdisk"},
            {"checkpoint": "multi-tier"},
        ]);
        for index in 0..self.one(&[0, 0, 1, 1, 3]) {
            let mut mount = self.any(sources.clone());
            mount["path"] = format!("/mnt/{index}").into();
            self.some(&mut mount, if has_program { 30 } else { 100 }, json!({"on": ["all"]}));
            spec["mounts"][self.name(63)] = mount;
        }
    }

    fn groups(&mut self, spec: &mut Value, pathways: bool, lws: bool) {
        let (first, second) = (self.name(20), "second");
        spec["groups"][&first] = json!({});
        spec["groups"][second] = if pathways {
            json!({"accelerator": "v6e-8", "slices": self.one(&[1, 2])})
        } else {
            let kind = self.one(&[Hardware::Tpu, Hardware::Gpu, Hardware::Cpu]);
            self.hardware(kind)
        };
        if !pathways && !lws {
            let waits = json!({"depends_on": [{&first: "complete"}, {&first: "ready"}]});
            self.some(&mut spec["groups"][second], 60, waits);
            self.some(spec, 50, json!({"done_when": [[second]]}));
        }
    }

    fn serving(&mut self, spec: &mut Value, pathways: bool) {
        self.some(
            spec,
            50,
            json!({
                "serve": [
                    {"port": 8000},
                    {"port": 8000, "service_port": 80, "drain": "45s", "ports": {"on": 8265}},
                    {"port": 1, "health": "/", "startup_timeout": "1s", "service_type": "NodePort"},
                    {"port": 65535, "health": "/health", "service_type": "LoadBalancer"},
                ],
                "lws": [
                    {"restart": "pod", "start": "leader-ready"},
                    {"restart": "group-after-start", "max_surge": "25%", "max_unavailable": 0},
                    {"max_surge": 10, "max_unavailable": "100%"},
                    {"max_unavailable": "50%"},
                ],
            }),
        );
        if spec.get("replicas").is_none() {
            self.some(
                spec,
                40,
                json!({"autoscale": [
                    {"min": 1, "max": 11, "cpu": 60},
                    {"min": 2, "max": 2, "metric": "vllm:waiting", "target": 10},
                ]}),
            );
        }
        if !pathways && spec.get("groups").is_none() {
            let leader = json!({"leader": [{"command": ["lead", self.text()]}, {"accelerator": "cpu"}]});
            self.some(spec, 50, leader);
        }
    }

    fn queue(&mut self, spec: &mut Value, mut pool: Value) {
        let queue = self.one(&["main".to_owned(), "on".into(), "a.b".into(), "q".repeat(63)]);
        spec["queue"] = queue.as_str().into();
        let block = "cloud.google.com/gce-topology-block";
        let count = if pool.get("slices").is_some() { "slices" } else { "nodes" };
        if pool.get(count).is_none() || spec.get("groups").is_some() || self.odds(30) {
            return;
        }
        let pool_keys = ["accelerator", "topology", "chips_per_host", "capacity", "reservation", "slicing"];
        pool.as_object_mut().unwrap().retain(|key, _| pool_keys.contains(&key.as_str()));
        pool[count] = 4000.into();
        match pool["slicing"].as_str() {
            Some("sub") => pool["accelerator"] = "v6e-16x16".into(),
            Some(_) => pool["accelerator"] = "tpu7x-4x4x4".into(),
            None if self.odds(30) => {
                pool["topology_levels"] = self.any(json!([
                    [block],
                    [block, "kubernetes.io/hostname"],
                    [block, "cloud.google.com/gke-nodepool", "kubernetes.io/hostname"],
                ]));
                spec["place"][self.one(&["required", "preferred"])] = block.into();
            }
            None => {}
        }
        self.some(&mut pool, 30, json!({"taints": [[{"key": "team", "value": "on", "effect": "NoSchedule"}]]}));
        let name = self.name(63);
        let mut declared = json!({"namespaces": [spec["namespace"].as_str().unwrap_or("default")]});
        self.some(&mut declared, 30, json!({"preempt": ["never", "lower-priority"]}));
        if self.odds(40) {
            declared["cohort"] = "lab".into();
            declared["reclaim"] = self.one(&["any", "lower-priority", "never"]).into();
            declared["quota"] = json!({&name: {count: 3000, "borrow": 10, "lend": 5}, "heads": {"nodes": 50}});
        }
        let local = format!("{}/{queue}", spec["namespace"].as_str().unwrap_or("default"));
        let policy = json!({
            "local_queues": [[&local], [{"name": local, "weight": 0.5}]],
            "namespaces": ["*"],
            "namespace_labels": [{"team": "on"}],
            "weight": [0, 2.5],
            "strategy": ["strict", "best-effort"],
            "when_can_borrow": ["stop", "try-next"],
            "when_can_preempt": ["stop", "try-next"],
            "admission_checks": ["budget"],
        });
        let in_default = spec["namespace"].as_str().is_none_or(|namespace| namespace == "default");
        self.some(&mut declared, 15, policy);
        if declared["namespaces"] == "*" && !in_default {
            declared["local_queues"] = json!([local]);
        }
        let heads = json!({"accelerator": "n2-standard-64", "nodes": 100});
        spec["cluster"] = json!({"pools": {name: pool, "heads": heads}, "queues": {queue: declared}});
        let spot_heads = json!({"accelerator": "n2-standard-64", "capacity": "spot"});
        self.some(&mut spec["cluster"]["pools"], 30, json!({"spot-heads": [spot_heads]}));
        let policy = json!({"forbid": ["host-network"], "priorities": {"very-high": ["prod"]}});
        self.some(&mut spec["cluster"], 10, json!({"name": ["prod"], "context": ["gke_prod"], "policy": [policy]}));
        self.some(&mut spec["cluster"], 20, json!({"priorities": [{"urgent": 1_000_000_000, "off": 0}]}));
        let shared = json!({
            "cohorts": [{"lab": {"parent": "org", "weight": 2, "quota": {"heads": {"resources": {"cpu": 9}, "lend": {"cpu": 1}}}}}],
            "workload_priorities": [{"batch": -1, "on": {"value": 5, "description": self.text()}}],
            "admission_checks": [{"budget": {"controller": "kueue.x-k8s.io/provisioning-request", "config": "own"}}],
            "provisioning": [{"own": {"class": "check-capacity.autoscaling.x-k8s.io", "managed_resources": "cpu"}}],
            "ignored_resources": ["*", "example.com"],
        });
        self.some(&mut spec["cluster"], 15, shared);
        if spec["cluster"].get("workload_priorities").is_some() {
            spec["workload_priority"] = "on".into();
        }
    }
}

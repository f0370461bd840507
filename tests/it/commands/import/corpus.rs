//! Imports every JobSet and LWS that other people wrote, and holds the manual to the figures.

use serde_json::Value;

use crate::support::*;

/// Manifests that are refused, and words of the message that names the fault.
const REFUSED: &[(&str, &str)] = &[
    ("gpu-a100.yaml", "`nodeSelector` appears twice"),
    ("gpu-l4.yaml", "`nodeSelector` appears twice"),
    ("storage-gcsfuse-gpu-l4.yaml", ":10:13: this does not line up"),
    ("single-host-v6e-1x1.yaml", "asks for 4 TPU chips a host"),
    ("lws-tpu.yaml", "`restartPolicy` must be `Always`"),
];

/// Faulty manifests that still import, and words of the note that names each.
const NAMED: &[(&str, &str)] = &[
    ("capacity-nap-reservation-block.yaml", "a reservation's path in one selector"),
    ("capacity-nap-reservation-shared.yaml", "a reservation's path in one selector"),
    ("pathways-sub-slicing.yaml", "2 pods for a v6e 4x4 slice of 4 hosts"),
    ("gpu-h100-mega-tcpxo-plain-dry-run.yaml", "needs 8 additional networks"),
    ("GoogleCloudPlatform-lightning-gpu-jobset.yaml", "env[MIN_EPOCHS_SAVE].value"),
    ("GoogleCloudPlatform-jetstream-pathways-lws.yaml", "containers[pathways-proxy].args"),
];

/// By these the parts of Pathways find each other, so pwc writes its own.
const WIRING: &[&str] =
    &["JAX_BACKEND_TARGET", "HOST_ADDRESS", "PATHWAYS_HEAD", "MEGASCALE_", "JOBSET_NAME", "REPLICATED_JOB_NAME"];

/// Values for the templates' placeholders.
const VALUES: &[(&str, &str)] = &[
    ("samples-gemma3-multislice.yaml", "IMAGE_URI=a:1 GCS_BUCKET_NAME=data"),
    ("recipes-deepseek-tpu7x.yaml", "WORKLOAD_NAME=run WORKLOAD_IMAGE=a:1 BASE_OUTPUT_DIR=gs://out"),
    (
        "awsome-cosmos-dlc.yaml",
        "NAMESPACE=ml IMAGE_URI=a:1 NUM_NODES=2 GPUS_PER_NODE=8 EFA_PER_NODE=32 INSTANCE_TYPE=p5.48xlarge FSX_CLAIM=fsx \
         SHM_SIZE=64Gi HF_HOME=/hf DROID_DATASET_PATH=/d WAN_VAE_PATH=/v BASE_CHECKPOINT_PATH=/c OUT=/o \
         OTEL_EXPORTER_OTLP_ENDPOINT=otel",
    ),
    (
        "doeks-nemotron-disagg.yaml",
        "DEPLOYMENT_NAME=llm NAMESPACE=ml REGISTRY=r.io/ IMAGE=a TAG=:1 CPU_PER_WORKER=96 MEM_PER_WORKER=900Gi \
         GPU_PER_WORKER=8 EFA_PER_WORKER=32 INSTANCE_TYPE_WORKER=p5.48xlarge INSTANCE_TYPE_FRONTEND=m5.large DOLLAR=$ \
         ETCD_URL=etcd NATS_URL=nats MODEL_NAME=m MODEL_PATH=/m KV_LEASE_DURATION=30 MAMBA_FLAGS=--a \
         WARMUP_ENABLED=true WARMUP_CONCURRENCY=4",
    ),
    (
        "tunix-pathways.yaml",
        "JOBSET_NAME=rl COMPLETIONS=2 PARALLELISM=2 REPLICAS=1 GCS_SCRATCH_LOCATION=gs://scratch TPU_TOPOLOGY=2x2x2 \
         TPU_TYPE=tpu7x PW_INSTANCE_TYPE=tpu7x PODSET_SLICE_SIZE=2 PODSET_SLICE_TOPOLOGY=2x2x2 PROXY_IMAGE=p:1 \
         SERVER_IMAGE=s:1 PATHWAYS_PROXY_MEMORY_LIMIT=100G STARTUP_COMMAND=train USER_CONTAINER_IMAGE=a:1 \
         USER_CONTAINER_PORT=8000 USER_CONTAINER=user",
    ),
];

/// The file with its blanks for editing by hand filled in, the `--var` flags for the rest, and the finished manifest.
fn fill_in(file: &str, text: String) -> (String, Vec<String>, String) {
    let template = [
        ("<your-tpu-inference-container-image>", "a:1"),
        ("image: null", "image: a:1"),
        ("REDACTED_INTERNAL_REGISTRY", "example.com"),
        ("gpu: null", "gpu: 1"),
        ("name: null", "name: pull"),
    ]
    .iter()
    .fold(text, |text, (blank, value)| text.replace(blank, value));
    let values = VALUES.iter().filter(|(name, _)| *name == file).flat_map(|(_, values)| values.split(' '));
    let manifest = values
        .clone()
        .filter_map(|it| it.split_once('='))
        .fold(template.clone(), |text, (name, value)| text.replace(&format!("${{{name}}}"), value));
    (template, values.map(|value| format!("--var={value}")).collect(), manifest)
}

#[test]
#[ignore = "needs the reference data"]
fn a_live_workload_imports_without_what_the_cluster_added() {
    let mut count = 0;
    for file in files(shared("snapshots"), ".json") {
        let snapshot: Value = serde_json::from_str(&read(&file)).unwrap();
        for workload in
            items(&snapshot["items"]).iter().filter(|it| it["kind"] == "JobSet" || it["kind"] == "LeaderWorkerSet")
        {
            let outcome = Scratch::new().pwc_with_stdin(&["import", "-"], workload.to_string());
            let leftovers = ["kueue.x-k8s.io", "schedulingGates", "finalizers", "suspend"];
            assert!(!leftovers.iter().any(|it| outcome.ok().contains(it)), "{}: {}", file.display(), outcome.stdout);
            count += 1;
        }
    }
    assert!(count >= 17);
}

#[test]
#[ignore = "needs the reference data"]
fn other_peoples_manifests_rebuild_to_the_same_pods() {
    let (manual, mut failures) = (read(repo("docs/migrating.md")), Vec::new());
    for (title, folder) in [
        ("xpk 1.16.0", "peers/xpk"),
        ("pathwaysutils 0.1.14", "peers/pathwaysutils"),
        ("AXLearn", "peers/axlearn"),
        ("Public repositories", "public"),
        ("Public templates and recipes", "manifests"),
    ] {
        let [mut total, mut imported, mut unpatched, mut manifest_lines, mut spec_lines] = [0; 5];
        for file in files(shared(folder), ".yaml") {
            let name = file_name(&file);
            let (template, flags, manifest) = fill_in(name, read(&file));
            if !manifest.lines().any(|line| matches!(line.trim_end(), "kind: JobSet" | "kind: LeaderWorkerSet")) {
                continue;
            }
            total += 1;
            let outcome = Scratch::new()
                .pwc_with_stdin(&[vec!["import", "-"], flags.iter().map(String::as_str).collect()].concat(), template);
            let fault = REFUSED.iter().chain(NAMED).find(|(faulty, _)| *faulty == name);
            let is_refused = REFUSED.iter().any(|(faulty, _)| *faulty == name);
            if outcome.code != i32::from(is_refused) || fault.is_some_and(|(_, words)| !outcome.stderr.contains(words))
            {
                failures.push(format!("{name}: {}", outcome.stderr));
            }
            if outcome.stderr.contains("this is a template") {
                failures.push(format!("{name} has a placeholder that `VALUES` lacks"));
            }
            if outcome.code == 0 {
                let losses = losses(&parse_yaml(&manifest), &build(&outcome.stdout, &[]));
                failures.extend(losses.iter().map(|loss| format!("{name}: {loss}")));
                imported += 1;
                unpatched += usize::from(!outcome.stdout.contains("patch"));
                manifest_lines += lines(&manifest);
                spec_lines += lines(&outcome.stdout);
            }
        }
        let row = format!("| {title} | {total} | {imported} | {unpatched} | {manifest_lines} | {spec_lines} |");
        println!("{row}");
        failures.extend((!manual.contains(&row)).then(|| format!("docs/migrating.md lacks {row}")));
    }
    assert_none(&failures);
}

fn lines(text: &str) -> usize {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).count()
}

/// What the original pods have and the rebuilt ones lack, judged without import's own comparison.
fn losses(original: &[Value], rebuilt: &[Value]) -> Vec<String> {
    let is_workload = |object: &&Value| object["kind"] == "JobSet" || object["kind"] == "LeaderWorkerSet";
    let [old, new] = [original, rebuilt].map(|objects| objects.iter().find(is_workload).unwrap());
    let mut losses = Vec::from_iter((pod_count(old) != pod_count(new)).then(|| "the number of pods".to_owned()));
    let is_pathways = old.to_string().contains("--node_type=resource_manager");
    for (name, pod) in pod_templates(old) {
        let candidates = pod_templates(new).into_iter().map(|(_, twin)| pod_losses(pod, twin, is_pathways));
        losses.extend(candidates.min_by_key(Vec::len).unwrap().iter().map(|loss| format!("{name}: {loss}")));
    }
    losses
}

fn pod_count(workload: &Value) -> u64 {
    let (spec, number) = (&workload["spec"], |value: &Value| value.as_u64().unwrap_or(1));
    let jobs = items(&spec["replicatedJobs"]).iter();
    let pods = jobs.map(|job| number(&job["replicas"]) * number(&job["template"]["spec"]["parallelism"]));
    pods.reduce(|a, b| a + b).unwrap_or(number(&spec["replicas"]) * number(&spec["leaderWorkerTemplate"]["size"]))
}

fn fields(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn pod_losses(old: &Value, new: &Value, is_pathways: bool) -> Vec<String> {
    let mut losses = Vec::new();
    for table in ["/spec/nodeSelector", "/spec/securityContext", "/metadata/labels"] {
        let [ours, theirs] = [old, new].map(|pod| pod.pointer(table).unwrap_or(&Value::Null));
        losses.extend(
            fields(ours)
                .filter(|(key, value)| theirs[key] != **value && !value.to_string().contains("/reservation"))
                .map(|(key, _)| key.clone()),
        );
    }
    for field in [
        "serviceAccountName",
        "priorityClassName",
        "hostNetwork",
        "hostAliases",
        "activeDeadlineSeconds",
        "setHostnameAsFQDN",
    ] {
        if !old["spec"][field].is_null() && old["spec"][field] != new["spec"][field] {
            losses.push(field.to_owned());
        }
    }
    let tolerates = |wanted: &&Value| items(&new["spec"]["tolerations"]).iter().any(|it| it["key"] == wanted["key"]);
    losses.extend(items(&old["spec"]["tolerations"]).iter().filter(|it| !tolerates(it)).map(Value::to_string));
    // `debug.stack_traces` has a sidecar of its own.
    for container in containers(old).into_iter().filter(|it| it["name"] != "stacktrace-explorer") {
        let twins = containers(new).into_iter().filter(|twin| twin["image"] == container["image"]);
        let fewest = twins.map(|twin| container_losses(container, twin, is_pathways)).min_by_key(Vec::len);
        losses.extend(fewest.unwrap_or(vec![format!("container {}", container["name"])]));
    }
    losses
}

fn container_losses(old: &Value, new: &Value, is_pathways: bool) -> Vec<String> {
    let mut losses = Vec::new();
    let spelled = |variable: &Value| {
        let value = variable["value"].as_str().map_or_else(|| variable["value"].to_string(), str::to_owned);
        let mut source = variable["valueFrom"].clone();
        source.sort_all_objects();
        (value, source.to_string().replace("metadata.annotations", "metadata.labels"))
    };
    for variable in items(&old["env"]) {
        let name = text(&variable["name"]);
        // `debug.xla_dump` has a folder of its own.
        let is_kept = variable["value"] == "--xla_dump_to=/tmp/xla_dump/"
            || items(&new["env"]).iter().any(|twin| twin["name"] == name && spelled(twin) == spelled(variable));
        let is_wiring = is_pathways && WIRING.iter().any(|start| name.starts_with(start));
        losses.extend((!is_kept && !is_wiring).then(|| format!("variable {name}")));
    }
    for bound in ["limits", "requests"] {
        for (resource, amount) in fields(&old["resources"][bound]) {
            let twin = &new["resources"][bound][resource];
            let twin = if twin.is_null() { &new["resources"]["limits"][resource] } else { twin };
            losses.extend(
                (twin.is_null() || quantity(twin) != quantity(amount)).then(|| format!("{bound} of {resource}")),
            );
        }
    }
    for (list, key) in [("volumeMounts", "mountPath"), ("ports", "containerPort")] {
        let lost = items(&old[list]).iter().filter(|item| !items(&new[list]).iter().any(|twin| twin[key] == item[key]));
        losses.extend(lost.filter(|item| item[key] != "/shared-volume").map(Value::to_string));
    }
    let words = |container: &Value| -> Vec<String> {
        let words = ["command", "args"].iter().flat_map(|field| strings(&container[field]));
        words.map(|word| expand(word.trim().trim_start_matches("/bin/"), &Variables::new())).collect()
    };
    for word in words(old) {
        let in_xpks_wrapper = word.split_once("\n(").and_then(|(_, rest)| rest.rsplit_once(") & PID=$!;"));
        let word = in_xpks_wrapper.map_or(word.as_str(), |(command, _)| command);
        // `debug.logs` takes the place of these.
        let word = word.rsplit("real_program_continuator=1 && ").next().unwrap();
        let is_wiring = is_pathways && word.starts_with("--resource_manager_address");
        losses.extend((!is_wiring && !words(new).iter().any(|twin| twin.contains(word))).then(|| word.to_owned()));
    }
    losses.extend(
        (old["securityContext"]["privileged"] == true && new["securityContext"]["privileged"] != true)
            .then(|| "privileged".to_owned()),
    );
    losses
}

//! An xpk command line as a spec, with xpk's defaults written out.

mod env;
mod flags;
mod hosts;
mod variables;

use std::collections::BTreeSet;

use super::command_line::Translator;
use super::json::put;
use super::shell_options::keep_meaning;
use super::{Surroundings, duration, exit_codes};
use crate::base::json::{Value, json};
use crate::base::units::whole_number;
use crate::base::wording::{Invalid, quoted};
use crate::hardware::Hardware;
use crate::k8s::labels::gke;

/// The spec, and what the user should know about it.
pub fn translate(arguments: &[String], outside: &dyn Surroundings) -> Result<(Value, Vec<String>), Invalid> {
    let mut translator = Translator::new("xpk", flags::parse(arguments)?);
    let name = translator.required("--workload")?;
    translator.set("name", name.as_str());
    let hardware = translator.hardware()?;
    translator.capacity()?;
    translator.policy()?;
    translator.pod(hardware)?;
    if translator.flags.pathways {
        translator.pathways()?;
    }
    if translator.spec["pathways"]["mode"].is_null() {
        let command = translator.required("--command")?.replace("\r\n", "\n");
        translator.program(hardware, &command);
        env::read(&mut translator.flags, outside, &mut translator.spec, &mut translator.notes)?;
        translator.variables(hardware, &command);
        translator.observability(&name, hardware)?;
    }
    translator.storage();
    Ok(translator.finish(instead))
}

impl Translator {
    fn policy(&mut self) -> Result<(), Invalid> {
        self.copy("--namespace", "namespace");
        self.set("queue", "multislice-queue");
        self.copy_or("--priority", "priority", "medium");
        let restarts = self.flags.number("--max-restarts")?.filter(|restarts| *restarts > 0);
        self.set("max_restarts", restarts);
        if restarts.is_some() {
            let mut codes: BTreeSet<u32> = (127..=255).chain([42]).collect();
            for part in self.flags.text("--restart-on-exit-codes").unwrap_or_default().split(',') {
                codes.extend(code_range(part.trim())?);
            }
            self.set("restart_on_exit_codes", exit_codes(&codes));
        }
        // xpk never deletes a finished Pathways workload, so there only an explicit flag counts.
        let default = (!self.flags.pathways).then_some(43_200);
        let ttl = self.flags.number("--ttl-seconds-after-finished")?.or(default);
        self.set("ttl", ttl.map(duration));
        Ok(())
    }

    fn pod(&mut self, hardware: Hardware) -> Result<(), Invalid> {
        if matches!(hardware, Hardware::Gpu(machine) if machine.network.is_some()) {
            self.set("service_account", "xpk-sa");
            let toleration =
                json!({"key": "user-workload", "operator": "Equal", "value": "true", "effect": "NoSchedule"});
            self.set("tolerations", vec![toleration]);
        } else {
            self.set("host_network", true);
        }
        let grace = self.flags.number("--termination-grace-period-seconds")?;
        self.set("grace_period", grace.filter(|seconds| *seconds != 30).map(duration));
        let secret = self.flags.text("--docker-image-pull-secret");
        self.set("pull_secrets", secret.map(|secret| vec![secret]));
        self.scheduler("--scheduler");
        Ok(())
    }

    fn pathways(&mut self) -> Result<(), Invalid> {
        self.copy_or("--pathways-gcs-location", "pathways.scratch", "gs://cloud-pathways-staging/tmp");
        self.pathways_image("--server-image", "pathways.server_image", "server");
        self.pathways_image("--proxy-server-image", "pathways.proxy_image", "proxy_server");
        self.copy("--colocated-python-sidecar-image", "pathways.colocated_python.image");
        if self.flags.switch("--headless") {
            self.set("pathways.mode", "headless");
        }
        for (part, component) in [("server", "rm"), ("proxy-server", "proxy"), ("worker", "worker")] {
            let flag = format!("--custom-pathways-{part}-args");
            let arguments = shlex::split(&self.flags.text(&flag).unwrap_or_default())
                .ok_or_else(|| Invalid::new(format!("`{flag}` has a quote that is never closed"), "close it"))?;
            self.set(&format!("pathways.{component}.args"), Some(arguments).filter(|it| !it.is_empty()));
        }
        put(&mut self.spec, &["head", "node_selector", gke::NODE_POOL], "cpu-np");
        let elastic = self.flags.number("--elastic-slices")?.filter(|slices| *slices > 0);
        self.set("elastic_slices", elastic);
        let restarts = self.flags.number("--max-slice-restarts")?.unwrap_or(if elastic.is_some() { 1 } else { 4 });
        let is_pwc_default = restarts == 4 && elastic.is_none() && self.spec["pathways"]["mode"].is_null();
        if !is_pwc_default {
            self.set("max_slice_restarts", restarts);
        }
        Ok(())
    }

    fn program(&mut self, hardware: Hardware, command: &str) {
        self.set("command", keep_meaning(command, true));
        self.copy("--docker-image", "image");
        if self.spec["image"].is_null() {
            self.copy_or("--base-docker-image", "image", "python:3.10");
            let folder = self.flags.text("--script-dir").unwrap_or_else(|| ".".into());
            self.notes.push(format!(
                "pwc builds no images, so `image` is only the `--base-docker-image`: copy the `--script-dir` ({}) \
                 to /app in an image of your own, push it, and put its name in `image`",
                quoted(&folder)
            ));
            self.set("workdir", "/app");
        }
        let gpu = matches!(hardware, Hardware::Gpu(_));
        self.copy_or("--docker-name", "container_name", if gpu { "gpu-image" } else { "jax-tpu" });
        self.set("pull_policy", (gpu || self.flags.pathways).then_some("Always"));
        self.set("privileged", true);
        if self.flags.pathways {
            self.set("resources", json!({"cpu": 24, "memory": "100G"}));
        }
    }

    fn observability(&mut self, name: &str, hardware: Hardware) -> Result<(), Invalid> {
        let logs = self.flags.switch("--enable-debug-logs");
        self.set("debug.logs", logs.then_some(true));
        let traces = hardware.slice().is_some() && self.flags.switch("--deploy-stacktrace-sidecar");
        self.set("debug.stack_traces", traces.then_some(true));
        self.copy("--debug-dump-gcs", "debug.xla_dump");
        if self.flags.switch("--use-vertex-tensorboard") {
            let mut needed = |flag| {
                let message = format!("`--use-vertex-tensorboard` needs `{flag}` here");
                (self.flags.text(flag))
                    .ok_or_else(|| Invalid::new(message, "add it: pwc does not read gcloud's settings"))
            };
            let (project, zone, cluster) = (needed("--project")?, needed("--zone")?, needed("--cluster")?);
            self.set("tensorboard.project", project);
            self.set("tensorboard.region", zone.split('-').take(2).collect::<Vec<_>>().join("-"));
            self.set("tensorboard.name", format!("{cluster}-tb-instance"));
            self.copy_or("--experiment-name", "tensorboard.experiment", &format!("{cluster}-{name}"));
            let note = "`--use-vertex-tensorboard`: pwc creates no Vertex experiment; create it with Vertex AI's \
                        tools, and check `[tensorboard]`, which has xpk's default instance in the cluster's region";
            self.notes.push(note.into());
        }
        Ok(())
    }

    fn storage(&mut self) {
        let on = (!self.spec["pathways"]["mode"].is_null()).then_some("worker");
        for storage in self.flags.all("--storage") {
            let mut mount = json!({"path": format!("/mnt/{storage}"), "pvc": format!("{storage}-pvc")});
            put(&mut mount, &["on"], on);
            put(&mut self.spec, &["mounts", &storage], mount);
            self.set("service_account", "xpk-sa");
            self.notes.push(format!(
                "`--storage` {}: its `path` and `pvc` are guesses, since xpk reads them from the cluster; \
                 see `xpk storage list`, and add `driver` for gcsfuse or parallelstore",
                quoted(&storage)
            ));
        }
        if let Some(folder) = self.flags.text("--ramdisk-directory").filter(|folder| !folder.is_empty()) {
            let driver = if self.flags.switch("--mtc-enabled") { "multi-tier" } else { "ramdisk" };
            self.set("mounts.cache.path", format!("/{}", folder.trim_start_matches('/')));
            self.set("mounts.cache.checkpoint", driver);
            self.set("mounts.cache.on", on);
        }
    }
}

fn code_range(part: &str) -> Result<Vec<u32>, Invalid> {
    let (low, high) = part.split_once('-').unwrap_or((part, part));
    match (whole_number(low.trim()), whole_number(high.trim())) {
        (Some(low @ 1..), Some(high @ ..=255)) if low <= high => Ok((low..=high).collect()),
        _ if part.is_empty() => Ok(Vec::new()),
        _ => Err(Invalid::new(
            format!("{} in `--restart-on-exit-codes` is not an exit code or a range of them", quoted(part)),
            "codes go from 1 to 255, as in `1,10-12`",
        )),
    }
}

/// Why a flag had no effect on the spec, and what to do instead.
fn instead(flag: &str) -> &'static str {
    match flag {
        "--cluster" | "--project" | "--project-number" | "--zone" => {
            "kubectl's context picks the cluster; see `gcloud container clusters get-credentials` and `pwc apply --context`"
        }
        "--dry-run" => "`pwc build` prints the manifest and submits nothing",
        "--output-manifest-file" => "use `pwc build -o FILE`",
        "--sandbox-kubeconfig" => "set KUBECONFIG for `pwc apply`",
        "--skip-validation" | "--dependency-auto-download" => "pwc needs and fetches no tool but your own kubectl",
        "--quiet" => "only `pwc delete` asks a question, and `--yes` answers it",
        "--base-docker-image" | "--script-dir" => "pwc builds no images; put your code in the one that `image` names",
        "--num-slices" => "GPU workloads count `--num-nodes`",
        "--num-nodes" => "only GPU workloads count nodes; use `--num-slices`",
        "--restart-on-exit-codes" => "nothing restarts without `--max-restarts`",
        "--mtc-enabled" => "it needs `--ramdisk-directory`",
        "--experiment-name" => "it needs `--use-vertex-tensorboard`",
        "--use-parallel-containers" => "it needs 4-chip tpu7 or tpu7x hosts, without Pathways",
        "--deploy-stacktrace-sidecar" => "it needs a program that runs on TPUs",
        "--colocated-python-sidecar-image"
        | "--custom-pathways-proxy-server-args"
        | "--custom-pathways-server-args"
        | "--custom-pathways-worker-args"
        | "--elastic-slices"
        | "--headless"
        | "--max-slice-restarts"
        | "--pathways-gcs-location"
        | "--proxy-server-image"
        | "--server-image" => "it needs `workload create-pathways`",
        _ => "a headless workload runs no program of yours; drop `--headless` to run one",
    }
}

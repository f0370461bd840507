//! A `gcluster job submit` command line as a spec, with Cluster Toolkit's defaults written out.

mod flags;
mod hosts;
mod mounts;
mod pathways;

use std::collections::BTreeSet;

use super::command_line::Translator;
use super::json::put;
use super::shell_options::keep_meaning;
use super::{duration, exit_codes};
use crate::base::json::{Value, json};
use crate::base::units::{Duration, whole_number};
use crate::base::wording::{Invalid, quoted};
use crate::hardware::Hardware;
use crate::ir::PRIORITIES;
use crate::k8s::labels::GCLUSTER_WORKLOAD;

pub use flags::JOB;

/// The spec, and what the user should know about it.
pub fn translate(arguments: &[String]) -> Result<(Value, Vec<String>), Invalid> {
    let mut to = Translator::new("gcluster", flags::parse(arguments)?);
    let name = to.required("--name")?;
    to.set("name", name.as_str());
    let hardware = hosts::hardware(&mut to)?;
    hosts::placement(&mut to, hardware)?;
    lifecycle(&mut to)?;
    pod(&mut to, hardware, &name);
    if to.flags.pathways {
        pathways::translate(&mut to)?;
    } else {
        put(&mut to.spec, &["groups", JOB], json!({}));
    }
    if !matches!(to.spec["pathways"]["mode"].as_str(), Some("headless" | "shared")) {
        program(&mut to, hardware)?;
    }
    mounts::translate(&mut to)?;
    Ok(to.finish(instead))
}

fn lifecycle(to: &mut Translator) -> Result<(), Invalid> {
    to.copy("--gke-namespace", "namespace");
    to.copy("--queue", "queue");
    if to.spec["queue"].is_null() {
        to.notes
            .push("gcluster finds the queue in the cluster; set `queue` to one of `kubectl get localqueues`".into());
    }
    let priority = to.flags.peek("--priority");
    let is_built_in = PRIORITIES.iter().any(|(name, _)| Some(*name) == priority);
    to.copy("--priority", if is_built_in { "priority" } else { "priority_class" });

    let restarts = to.flags.number("--restarts")?.unwrap_or(1);
    if restarts > 0 {
        to.set("max_restarts", restarts);
        let mut codes = BTreeSet::new();
        for code in to.flags.all("--restart-on-exit-codes").iter().flat_map(|codes| codes.split(',')) {
            codes.insert(whole_number(code.trim()).ok_or_else(|| {
                Invalid::new(
                    format!("{} in `--restart-on-exit-codes` is not an exit code", quoted(code)),
                    "write `1,42`",
                )
            })?);
        }
        // gcluster ignores success here too.
        codes.remove(&0);
        to.set("restart_on_exit_codes", (!codes.is_empty()).then(|| exit_codes(&codes)));
    }
    let ttl = seconds(to, "--gke-ttl-after-finished")?.unwrap_or(3600);
    to.set("ttl", duration(ttl));
    let grace = seconds(to, "--grace-period")?.filter(|seconds| *seconds != 30);
    to.set("grace_period", grace.map(duration));
    Ok(())
}

fn seconds(to: &mut Translator, flag: &str) -> Result<Option<u32>, Invalid> {
    let parse = |text: String| {
        whole_number(&text).or_else(|| Some(text.parse::<Duration>().ok()?.seconds())).ok_or_else(|| {
            Invalid::new(
                format!("`{flag}` takes a length of time, not {}", quoted(&text)),
                "write `90s`, `1h30m` or `3600`",
            )
        })
    };
    to.flags.text(flag).map(parse).transpose()
}

fn pod(to: &mut Translator, hardware: Hardware, name: &str) {
    for table in ["labels", "pod_labels"] {
        put(&mut to.spec, &[table, GCLUSTER_WORKLOAD], name);
    }
    to.copy("--service-account", "service_account");
    // From 1.109 on, gcluster keeps such pods off the node's network, so that Workload Identity works.
    let has_identity = hardware.slice().is_some() && !to.spec["service_account"].is_null();
    to.set("host_network", (hardware.resource().is_some() && !has_identity).then_some(true));
    let secrets = to.flags.text("--image-pull-secret").unwrap_or_default();
    let secrets: Vec<_> = secrets.split(',').map(str::trim).filter(|secret| !secret.is_empty()).collect();
    to.set("pull_secrets", (!secrets.is_empty()).then_some(secrets));
    to.scheduler("--gke-scheduler");
}

fn program(to: &mut Translator, hardware: Hardware) -> Result<(), Invalid> {
    let command = to.required("--command")?.replace("\r\n", "\n");
    to.set("command", keep_meaning(&command, true));
    to.set("container_name", "workload-container");
    to.copy("--image", "image");
    if to.spec["image"].is_null() {
        let missing = || Invalid::new("`--image` or `--base-image` is missing", "gcluster requires one too; add it");
        let base = to.flags.text("--base-image").ok_or_else(missing)?;
        to.set("image", base);
        let folder = to.flags.text("--build-context").unwrap_or_else(|| ".".into());
        let contents = if matches!(folder.as_str(), "" | "." | "./") {
            ".".into()
        } else {
            format!("{}/.", folder.trim_end_matches('/'))
        };
        to.notes.push(format!(
            "pwc builds no images, so `image` is only the `--base-image`. To ship the `--build-context`, if it is \
             under 1 MiB, add\n  workdir = \"/workload\"\n  mounts.code = {{ path = \"/workload\", files = [{}] }}\n\
             The path starts at the spec's folder. Put anything larger in an image of your own",
            toml_edit::Value::from(contents)
        ));
    }
    to.variables_from("--env", &["env"])?;
    if hardware.resource().is_some() && to.flags.switch("--verbose") {
        match hardware.slice() {
            Some(_) => to.set("debug.logs", true),
            None => to.set("env.NCCL_DEBUG", "INFO"),
        }
    }
    Ok(())
}

/// Why a flag had no effect on the spec, and what to do instead.
fn instead(flag: &str) -> &'static str {
    match flag {
        "--cluster" | "--location" | "--project" => {
            "kubectl's context picks the cluster; see `gcloud container clusters get-credentials` and `pwc apply --context`"
        }
        "--skip-prereqs" | "--download-dependencies" => "pwc needs and fetches no tool but your own kubectl",
        "--no-color" => "set NO_COLOR",
        "--dry-run-out" => "use `pwc build -o FILE`",
        "--await-job-completion" => "use `pwc run`, or `pwc wait` after `pwc apply`",
        "--timeout" => "it bounds the wait, as `pwc wait --timeout` does; the key `timeout` would stop the job",
        "--base-image" | "--build-context" | "--platform" => {
            "pwc builds no images; a mount's `files` ship up to 1 MiB, and anything larger belongs in `image`"
        }
        "--gke-custom-templates-path" => "put what your templates change under `patch`",
        "--cpu-affinity" => "no field of a pod sets it; it is the node pool's CPU and topology manager policy",
        "--enable-ml-diagnostics" | "--ml-diagnostics-image" | "--ml-diagnostics-telemetry-port" => {
            "add the label `managed-mldiagnostics-gke = \"true\"` to `labels`, and its collector under `[sidecars]`"
        }
        "--verbose" => "it sets variables only for a program on TPUs or GPUs",
        "--topology" => "only TPUs have a topology",
        "--gke-disable-parallel-containers" => "only a tpu7x host without Pathways runs two containers",
        "--gke-mtc-ramdisk-dir" => "it needs `--gke-mtc-enabled`",
        "--restart-on-exit-codes" => "nothing restarts with `--restarts 0`",
        "--pathways-max-slice-restarts" => "it needs `--pathways-elastic-slices`",
        "--command" | "--env" | "--image" => "a headless or shared Pathways cluster runs no program of yours",
        _ => "it is for a workload that starts a Pathways cluster, with `--pathways`",
    }
}

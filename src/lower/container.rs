//! One container.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity as KubernetesQuantity;

use super::{int, launcher, non_empty, traced, traced_list};
use crate::base::source::{At, Span};
use crate::base::units::{Duration, Quantity};
use crate::ir::choices::KubernetesWord;
use crate::ir::text::escape;
use crate::ir::{Bounds, Command, Container, Probe, ProbeHandler, Stage, Store, VariableValue};
use crate::k8s::{Trace, index_name};

/// `slice` is the number of the slice that this copy of a Pathways worker serves.
pub fn lower(container: &Container, slice: u32) -> (core::Container, Trace) {
    let mut trace = Trace::new(container.name.span);
    trace.patch(&container.patch);
    let mut probe = |probe: &Option<At<Probe>>, field| traced(probe.as_ref(), &[field], &mut trace).map(self::probe);
    let lowered = core::Container {
        name: container.name.value.clone(),
        startup_probe: probe(&container.probes.startup, "startupProbe"),
        readiness_probe: probe(&container.probes.readiness, "readinessProbe"),
        liveness_probe: probe(&container.probes.liveness, "livenessProbe"),
        image: traced(Some(&container.image), &["image"], &mut trace),
        image_pull_policy: container.pull_policy.map(|policy| policy.word()),
        restart_policy: matches!(container.stage, Stage::Support | Stage::Sidecar).then(|| "Always".to_owned()),
        working_dir: traced(container.workdir.as_ref(), &["workingDir"], &mut trace),
        command: container.command.as_ref().and_then(|command| self::command(command, &mut trace)),
        args: words(&container.args, "args", &mut trace),
        env: env(container, slice, &mut trace),
        env_from: env_from(container, &mut trace),
        ports: ports(container, &mut trace),
        resources: resources(container, &mut trace),
        volume_mounts: mounts(container, &mut trace),
        lifecycle: traced(container.drain.as_ref(), &["lifecycle"], &mut trace).map(sleep_before_stopping),
        security_context: security(container, &mut trace),
        stdin: container.has_terminal.then_some(true),
        tty: container.has_terminal.then_some(true),
        ..core::Container::default()
    };
    (lowered, trace)
}

fn words(words: &[At<String>], field: &str, trace: &mut Trace) -> Option<Vec<String>> {
    non_empty(words.iter().enumerate().map(|(index, word)| {
        trace.mark(&[field, &index_name(index)], word.span);
        escape(word)
    }))
}

fn command(command: &At<Command>, trace: &mut Trace) -> Option<Vec<String>> {
    trace.mark(&["command"], command.span);
    match &command.value {
        Command::Exec(program) => words(program, "command", trace),
        Command::Script { shell, text, setup } => {
            trace.mark(&["command", launcher::SCRIPT_INDEX], command.span);
            Some(launcher::command(*shell, &escape(text), *setup).into())
        }
    }
}

fn env(container: &Container, slice: u32, trace: &mut Trace) -> Option<Vec<core::EnvVar>> {
    non_empty(container.env.iter().map(|(name, variable)| {
        let key = if variable.is_added { Span::default() } else { variable.value.key };
        trace.mark_named(&["env", name], key, variable.value.span);
        let mut source = core::EnvVarSource::default();
        let mut value = None;
        match &variable.value.value {
            VariableValue::Text(text) => value = Some(escape(text)),
            VariableValue::SliceNumber => value = Some(slice.to_string()),
            VariableValue::Field(path) => {
                source.field_ref = Some(core::ObjectFieldSelector { field_path: path.clone(), api_version: None })
            }
            VariableValue::Entry { from, key } => {
                let (key, optional) = (key.clone(), from.is_optional.then_some(true));
                match from.store.clone() {
                    Store::Secret(name) => {
                        source.secret_key_ref = Some(core::SecretKeySelector { name, key, optional })
                    }
                    Store::ConfigMap(name) => {
                        source.config_map_key_ref = Some(core::ConfigMapKeySelector { name, key, optional });
                    }
                }
            }
        }
        core::EnvVar { name: name.clone(), value_from: value.is_none().then_some(source), value }
    }))
}

fn env_from(container: &Container, trace: &mut Trace) -> Option<Vec<core::EnvFromSource>> {
    non_empty(container.env_from.iter().enumerate().map(|(index, from)| {
        trace.mark(&["envFrom", &index_name(index)], from.span);
        let optional = from.is_optional.then_some(true);
        let mut source = core::EnvFromSource::default();
        match from.store.clone() {
            Store::Secret(name) => source.secret_ref = Some(core::SecretEnvSource { name, optional }),
            Store::ConfigMap(name) => source.config_map_ref = Some(core::ConfigMapEnvSource { name, optional }),
        }
        source
    }))
}

fn ports(container: &Container, trace: &mut Trace) -> Option<Vec<core::ContainerPort>> {
    non_empty(container.ports.iter().map(|port| {
        let step = port.number.to_string();
        trace.mark(&["ports", &step], port.number.span);
        core::ContainerPort {
            name: traced(port.name.as_ref(), &["ports", &step, "name"], trace),
            container_port: int(*port.number),
            ..core::ContainerPort::default()
        }
    }))
}

fn resources(container: &Container, trace: &mut Trace) -> Option<core::ResourceRequirements> {
    let mut side = |field: &str, pick: fn(&Bounds) -> Option<At<Quantity>>| {
        let amounts = container.resources.iter().filter_map(|(name, bounds)| {
            let amount = pick(bounds)?;
            trace.mark_named(&["resources", field, name], bounds.key, amount.span);
            Some((name.clone(), quantity(*amount)))
        });
        Some(BTreeMap::from_iter(amounts)).filter(|amounts| !amounts.is_empty())
    };
    let (requests, limits) = (side("requests", |bounds| bounds.request), side("limits", |bounds| bounds.limit));
    let claims = non_empty(container.claims.iter().map(|(name, claim)| {
        trace.mark(&["resources", "claims", name], claim.span);
        core::ResourceClaim { name: name.clone(), request: None }
    }));
    (!container.resources.is_empty() || claims.is_some()).then_some(core::ResourceRequirements {
        requests,
        limits,
        claims,
    })
}

pub fn quantity(amount: Quantity) -> KubernetesQuantity {
    KubernetesQuantity(amount.to_string())
}

fn mounts(container: &Container, trace: &mut Trace) -> Option<Vec<core::VolumeMount>> {
    non_empty(container.mounts.iter().map(|mount| {
        trace.mark(&["volumeMounts", &mount.path], mount.path.span);
        trace.mark(&["volumeMounts", &mount.path, "name"], mount.volume.span);
        core::VolumeMount {
            name: mount.volume.value.clone(),
            mount_path: mount.path.value.clone(),
            read_only: mount.read_only.then_some(true),
            sub_path: traced(mount.sub_path.as_ref(), &["volumeMounts", &mount.path, "subPath"], trace),
            ..core::VolumeMount::default()
        }
    }))
}

fn security(container: &Container, trace: &mut Trace) -> Option<core::SecurityContext> {
    let add = traced_list(&container.capabilities, &["securityContext", "capabilities", "add"], trace);
    let privileged = container.privileged.filter(|privileged| **privileged);
    let context = core::SecurityContext {
        privileged: traced(privileged.as_ref(), &["securityContext", "privileged"], trace),
        capabilities: add.map(|add| core::Capabilities { add: Some(add), drop: None }),
        run_as_user: container.stays_root.then_some(0),
        ..core::SecurityContext::default()
    };
    (context != core::SecurityContext::default()).then_some(context)
}

fn sleep_before_stopping(time: Duration) -> core::Lifecycle {
    let sleep = Some(core::SleepAction { seconds: time.seconds().into() });
    core::Lifecycle { pre_stop: Some(core::LifecycleHandler { sleep, ..Default::default() }), ..Default::default() }
}

fn probe(probe: Probe) -> core::Probe {
    let seconds = |duration: Option<Duration>| duration.map(|duration| int(duration.seconds()));
    let mut lowered = core::Probe {
        initial_delay_seconds: seconds(probe.delay),
        period_seconds: seconds(probe.period),
        timeout_seconds: seconds(probe.timeout),
        failure_threshold: probe.failures.map(int),
        ..core::Probe::default()
    };
    match probe.handler {
        ProbeHandler::Http { path, port } => {
            lowered.http_get = Some(core::HTTPGetAction { path: Some(path), port, ..Default::default() })
        }
        ProbeHandler::Tcp(port) => lowered.tcp_socket = Some(core::TCPSocketAction { port, host: None }),
        ProbeHandler::Grpc(port) => lowered.grpc = Some(core::GRPCAction { port: int(port), ..Default::default() }),
        ProbeHandler::Exec(words) => {
            lowered.exec = Some(core::ExecAction { command: Some(words.iter().map(|word| escape(word)).collect()) })
        }
    }
    lowered
}

//! Lays the user's container keys over a container that may hold pwc's settings already.

use super::context::{SpecContext, key_of};
use super::usage::KeyPath;
use super::{claims, flags, text, variables};
use crate::base::diagnostic::codes;
use crate::base::source::{At, Span};
use crate::base::wording::quoted;
use crate::document::Either;
use crate::ir::{Bounds, Command, Container, IntOrString, Port, Probe, ProbeHandler, VariableStore};
use crate::spec::{self, BulkSourceKeys, ContainerKeys, NumberOrText, ProbeKeys, Resources};

/// `shell_path` finds where the container's `shell` key is written. It is called only if there is one.
pub fn apply(
    container: &mut Container,
    keys: &ContainerKeys,
    shell_path: impl FnOnce(&SpecContext<'_>) -> KeyPath,
    cx: &mut SpecContext<'_>,
) {
    if let Some(shell) = key_of(&keys.shell) {
        check_shell(shell, shell_path(cx), keys, cx);
    }
    apply_image(container, keys, cx);
    apply_command(container, keys, cx);
    variables::apply(container, &keys.env, cx);
    apply_resources(container, &keys.resources, cx);
    claims::apply(container, &keys.claims, cx);
    container.workdir.clone_from(&keys.workdir);
    container.env_from = keys.env_from.iter().filter_map(|source| bulk_source(source, cx)).collect();
    container.has_terminal = keys.tty.is_some_and(|tty| *tty);
    container.privileged = keys.privileged;
    apply_ports(container, &keys.ports);
    container.capabilities.retain(|capability| !keys.capabilities.contains(capability));
    container.capabilities.extend(keys.capabilities.iter().cloned());
    if let Some(probes) = &keys.probes {
        let mut probe = |keys: &Option<At<ProbeKeys>>| probe(keys.as_ref()?, cx);
        container.probes.startup = probe(&probes.startup);
        container.probes.readiness = probe(&probes.readiness);
        container.probes.liveness = probe(&probes.liveness);
    }
}

fn apply_image(container: &mut Container, keys: &ContainerKeys, cx: &mut SpecContext<'_>) {
    container.pull_policy = keys.pull_policy.map(|policy| *policy);
    if let Some(image) = &keys.image {
        container.image = image.clone();
    } else if container.image.is_empty() {
        let name = &container.name;
        let owner = if container.is_main { "the main container".to_owned() } else { quoted(name) };
        cx.require(&keys.image, &name.with(owner), "image = \"python:3.12\"");
        container.image = name.with("stand-in:1".to_owned());
    }
}

fn check_shell(shell: Span, path: KeyPath, keys: &ContainerKeys, cx: &mut SpecContext<'_>) {
    if let Some(Either::Short(_)) = keys.command.as_deref() {
        cx.usage.mark_used(path);
    } else {
        cx.usage
            .unless_used(path, codes::SHELL_WITHOUT_SCRIPT, shell, "`shell` has no script to run")
            .help("it runs a `command` that is text; a list is executed as it is");
    }
}

fn apply_command(container: &mut Container, keys: &ContainerKeys, cx: &mut SpecContext<'_>) {
    if let Some(args) = &keys.args {
        container.args = args.iter().map(text).collect();
    }
    container.args.extend(flags::arguments(&keys.flags, cx));
    let Some(command) = &keys.command else { return };
    let resolved = match &command.value {
        Either::Short(script) if !script.trim().is_empty() => {
            let shell = keys.shell.map(|shell| *shell).unwrap_or_default();
            Command::Script { shell, text: script.clone(), setup: None }
        }
        Either::Long(words) if words.first().is_some_and(|program| !program.0.is_empty()) => {
            Command::Exec(words.iter().map(text).collect())
        }
        _ => {
            cx.sink
                .report(codes::INVALID_VALUE, command.span, "this command is empty")
                .help("write what to run, or leave `command` out to run the image's entry point");
            return;
        }
    };
    container.command = Some(command.with(resolved));
}

pub fn apply_ports(container: &mut Container, ports: &spec::Named<At<spec::Port>>) {
    for (name, number) in ports.iter() {
        container.ports.retain(|port| port.name.is_some() || *port.number != number.0);
        container.ports.push(Port { name: Some(name.clone()), number: number.with(number.0) });
    }
}

pub fn apply_resources(container: &mut Container, resources: &Resources, cx: &mut SpecContext<'_>) {
    for (name, written) in resources.iter() {
        let bounds = match &written.value {
            Either::Short(quantity) => Bounds::exactly(written.with(*quantity)),
            Either::Long(keys) => written.with(Bounds { request: keys.request, limit: keys.limit }),
        };
        if bounds.request.is_none() && bounds.limit.is_none() {
            cx.sink
                .report(codes::MISSING_KEY, written.span, format!("{} has neither `request` nor `limit`", quoted(name)))
                .help("give either, or one quantity for both");
        }
        container.resources.insert(name.value.clone(), bounds);
    }
}

fn bulk_source(keys: &At<BulkSourceKeys>, cx: &mut SpecContext<'_>) -> Option<At<VariableStore>> {
    let sources = [("secret", key_of(&keys.secret)), ("config_map", key_of(&keys.config_map))];
    cx.exactly_one(&sources, &keys.with("an item of `env_from`"))?;
    let store = variables::store(&keys.secret, &keys.config_map)?;
    Some(store.with(VariableStore { store: store.value.clone(), is_optional: keys.optional }))
}

fn probe(keys: &At<ProbeKeys>, cx: &mut SpecContext<'_>) -> Option<At<Probe>> {
    let table = At::new("this probe", keys.key);
    let checks = [
        ("http", key_of(&keys.http)),
        ("tcp", key_of(&keys.tcp)),
        ("grpc", key_of(&keys.grpc)),
        ("exec", key_of(&keys.exec)),
    ];
    cx.exactly_one(&checks, &table)?;
    cx.only_with(("port", key_of(&keys.port)), "`http`", keys.http.is_some());
    let handler = if let Some(path) = &keys.http {
        let port = cx.require(&keys.port, &table, "port = 8000")?;
        ProbeHandler::Http { path: path.value.clone(), port: int_or_string(&port) }
    } else if let Some(port) = &keys.tcp {
        ProbeHandler::Tcp(int_or_string(port))
    } else if let Some(port) = &keys.grpc {
        ProbeHandler::Grpc(port.0)
    } else {
        ProbeHandler::Exec(keys.exec.as_ref()?.iter().map(|word| word.0.clone()).collect())
    };
    Some(keys.with(Probe {
        handler,
        delay: keys.delay.map(|delay| *delay),
        period: keys.period.map(|period| *period),
        timeout: keys.timeout.map(|timeout| *timeout),
        failures: keys.failures.map(|failures| failures.0),
    }))
}

pub fn int_or_string(value: &NumberOrText) -> IntOrString {
    match value {
        NumberOrText::Number(number) => IntOrString::Int(*number),
        NumberOrText::Text(text) => IntOrString::String(text.clone()),
    }
}

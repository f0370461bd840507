//! The containers of Pathways: resource manager, proxy, worker and colocated Python.

use std::collections::HashMap;

use super::rules::warn_of_no_effect;
use super::servers::Servers;
use crate::base::diagnostic::codes;
use crate::base::source::At;
use crate::base::units::Quantity;
use crate::base::wording::quoted;
use crate::ir::choices::{Medium, PathwaysMode, PullPolicy, Target};
use crate::ir::{
    Bounds, COLOCATED_CONTAINER, COLOCATED_PORT, COLOCATED_SHM_PATH, CPU, Container, ELASTIC_FLAG, Hosts,
    INSECURE_GRPC_VARIABLE, IntOrString, LIBTPU_VARIABLE, MANAGER_CONTAINER, MEMORY, PROXY_CONTAINER, Pod, Port, Probe,
    ProbeHandler, SliceIds, Stage, VariableValue, Volume, VolumeSource, WORKER_CONTAINER,
};
use crate::k8s::labels::{jobset, lws};
use crate::resolve::context::{SpecContext, key_of};
use crate::resolve::patch::{self, Part};
use crate::resolve::usage::KeyPath;
use crate::resolve::{container, debug, location, pod, rendezvous, text, variables};
use crate::spec::{ColocatedPythonKeys, ComponentKeys};

const INSECURE_GRPC: (&str, &str) = (INSECURE_GRPC_VARIABLE, "true");
const ON_GOOGLE_CLOUD: (&str, &str) = ("XCLOUD_ENVIRONMENT", "GCP");

pub fn resource_manager(servers: &Servers<'_>, stage: Stage, cx: &mut SpecContext<'_>) -> Container {
    let mut manager = server(MANAGER_CONTAINER, &servers.server_image, servers.manager_port, &[29_002], stage, servers);
    let instances = servers.instances();
    let mut flags = vec!["--node_type=resource_manager".to_owned()];
    match instances.first() {
        Some(first) if instances.iter().all(|instance| instance == first) => {
            flags.extend([format!("--instance_count={}", instances.len()), format!("--instance_type={first}")]);
        }
        _ => flags.push(format!("--expected_instances={}", instances.join(","))),
    }
    manager.args.extend(flags.into_iter().map(|flag| At::new(flag, servers.cause)));
    define_job_name(&mut manager, servers);
    define_needed(&mut manager, &[("HOST_ADDRESS", "$(PATHWAYS_HEAD)"), ("TPU_SKIP_MDS_QUERY", "true")], servers);
    size_for_head(&mut manager, 8, 32, servers.manager_port, servers);
    adjust(manager, &servers.keys.rm, cx)
}

pub fn proxy(servers: &Servers<'_>, stage: Stage, cx: &mut SpecContext<'_>) -> Container {
    let keys = servers.keys;
    let mut proxy = server(PROXY_CONTAINER, &servers.proxy_image, servers.proxy_port, &[], stage, servers);
    proxy.args.push(manager_flag(servers));
    if servers.mode == PathwaysMode::Client {
        proxy.args.push(At::new(format!("--virtual_slices={}", servers.instances().join(",")), servers.cause));
    }
    if let Some(slices) = cx.elastic_slices() {
        let name = keys.elastic_flag.as_ref().map_or(ELASTIC_FLAG, |name| name.trim().trim_start_matches('-'));
        proxy.args.push(slices.with(format!("--{name}={slices}")));
    } else {
        let flag = key_of(&keys.elastic_flag);
        warn_of_no_effect("elastic_flag", flag, "while `elastic_slices` is 0", "no such flag is passed", cx);
    }
    if let Some(table) = &keys.colocated_python {
        proxy.args.push(At::new("--sidecar_name=external".to_owned(), table.key));
    }
    if let Some(url) = &cx.spec.debug.xla_dump {
        location::check_url(url, cx.sink);
        debug::dump_to(&mut proxy, url);
    }
    override_flags(&mut proxy, servers.proxy_flags.clone(), cx);
    define_needed(&mut proxy, &[INSECURE_GRPC], servers);
    size_for_head(&mut proxy, 16, 100, servers.proxy_port, servers);
    adjust(proxy, &keys.proxy, cx)
}

/// Points JAX at the proxy beside it.
pub fn connect_client(main: &mut Container, servers: &Servers<'_>) {
    if servers.mode != PathwaysMode::Client {
        servers.define_head(main);
    }
    let proxy = format!("grpc://localhost:{}", servers.proxy_port);
    define_needed(main, &[("JAX_PLATFORMS", "proxy"), ("JAX_BACKEND_TARGET", &proxy), INSECURE_GRPC], servers);
    define(main, &[ON_GOOGLE_CLOUD], servers);
}

pub fn add_worker(pod: &mut Pod, servers: &Servers<'_>, hosts: &Hosts, cx: &mut SpecContext<'_>) {
    let ports = [29_006, 8_471, 8_080];
    let mut worker = server(WORKER_CONTAINER, &servers.server_image, servers.worker_port, &ports, Stage::Run, servers);
    worker.args.push(manager_flag(servers));
    define_job_name(&mut worker, servers);
    let settings = [
        ("TPU_MIN_LOG_LEVEL", "0"),
        ("TF_CPP_MIN_LOG_LEVEL", "0"),
        ON_GOOGLE_CLOUD,
        ("MEGASCALE_GRPC_ENABLE_XOR_TRACER", "false"),
    ];
    define(&mut worker, &settings, servers);
    number_slices(&mut worker, servers, hosts);
    debug::turn_on_logs(&mut worker, cx);
    if let Some(keys) = &servers.keys.colocated_python {
        add_colocated_python(pod, &mut worker, keys, cx);
    }
    override_flags(&mut worker, servers.worker_flags.clone(), cx);
    let mut worker = adjust(worker, &servers.keys.worker, cx);
    pod::add_accelerator(&mut worker, hosts, cx);
    pod.containers.push(worker);
}

fn number_slices(worker: &mut Container, servers: &Servers<'_>, hosts: &Hosts) {
    let total = VariableValue::text(servers.hosts.iter().map(Hosts::slices).sum::<u32>());
    let (count, id) = match (servers.target, servers.slice_ids) {
        (Target::Lws, _) if hosts.slices() == 1 => (total, VariableValue::text(0)),
        // LWS numbers subgroups of one pod from 1. The resource manager hands out the slices in any case.
        (Target::Lws, _) if hosts.per_slice() == 1 => return,
        (Target::Lws, _) => (total, VariableValue::label(lws::SUBGROUP_INDEX)),
        (_, SliceIds::Indexed) => (VariableValue::label(jobset::REPLICAS), VariableValue::label(jobset::JOB_INDEX)),
        (_, SliceIds::Grouped) => {
            (VariableValue::label(jobset::GROUP_REPLICAS), VariableValue::label(jobset::GROUP_INDEX))
        }
        (_, SliceIds::JobPerSlice) => (total, VariableValue::SliceNumber),
    };
    rendezvous::define_megascale(worker, count, id, VariableValue::text("$(PATHWAYS_HEAD)"), servers.cause);
}

fn add_colocated_python(
    pod: &mut Pod,
    worker: &mut Container,
    keys: &At<ColocatedPythonKeys>,
    cx: &mut SpecContext<'_>,
) {
    let cause = keys.key;
    let path = keys.shm_path.clone().unwrap_or_else(|| At::new(COLOCATED_SHM_PATH.to_owned(), cause));
    let source = VolumeSource::Empty { medium: Medium::Memory, size: keys.shm_size.map(|size| *size) };
    let volume = Volume::added("shared-memory", source, cause);
    let mut sidecar = Container {
        name: At::new(COLOCATED_CONTAINER.to_owned(), cause),
        stage: Stage::Support,
        ports: vec![Port { name: None, number: At::new(COLOCATED_PORT, cause) }],
        patch: patch::part(&keys.patch, Part::Container),
        ..Container::default()
    };
    let address = VariableValue::Text(format!("0.0.0.0:{COLOCATED_PORT}"));
    sidecar.define("GRPC_SERVER_ADDRESS", address, cause).needed_by = Some("colocated Python");
    for container in [&mut sidecar, &mut *worker] {
        let directory = VariableValue::text(&path);
        container.define("CLOUD_PATHWAYS_SIDECAR_SHM_DIRECTORY", directory, cause).needed_by = Some("colocated Python");
        container.mount(&volume, path.clone());
    }
    worker.args.push(path.with(format!("--cloud_pathways_sidecar_shm_directory={path}")));
    container::apply(&mut sidecar, &keys.container, |_| KeyPath::new(&["pathways", "colocated_python", "shell"]), cx);
    pod.volumes.push(volume);
    pod.containers.push(sidecar);
}

/// What the three servers have in common.
fn server(
    name: &str,
    image: &At<String>,
    port: At<u32>,
    other_ports: &[u32],
    stage: Stage,
    servers: &Servers<'_>,
) -> Container {
    let others = other_ports.iter().filter(|&&other| other != *port).map(|&other| At::new(other, servers.cause));
    let scratch = &servers.scratch;
    let mut container = Container {
        name: At::new(name.to_owned(), servers.cause),
        stage,
        image: image.clone(),
        pull_policy: Some(PullPolicy::Always),
        args: vec![
            port.with(format!("--server_port={port}")),
            scratch.with(format!("--gcs_scratch_location={scratch}")),
        ],
        ports: std::iter::once(port).chain(others).map(|number| Port { name: None, number }).collect(),
        ..Container::default()
    };
    if servers.mode != PathwaysMode::Client {
        servers.define_head(&mut container);
    }
    if let Some(path) = &servers.keys.libtpu {
        container.define(LIBTPU_VARIABLE, VariableValue::text(path), path.span).needed_by = Some("`libtpu`");
    }
    container
}

fn manager_flag(servers: &Servers<'_>) -> At<String> {
    servers.manager_address.with(format!("--resource_manager_address={}", servers.manager_address))
}

fn define_job_name(container: &mut Container, servers: &Servers<'_>) {
    if servers.target == Target::JobSet {
        container.define("REPLICATED_JOB_NAME", VariableValue::label(jobset::REPLICATED_JOB), servers.cause);
    }
}

fn define(container: &mut Container, variables: &[(&str, &str)], servers: &Servers<'_>) {
    for (name, value) in variables {
        container.define(name, VariableValue::text(value), servers.cause);
    }
}

fn define_needed(container: &mut Container, variables: &[(&str, &str)], servers: &Servers<'_>) {
    for (name, value) in variables {
        container.define(name, VariableValue::text(value), servers.cause).needed_by = Some("Pathways");
    }
}

/// Gives a server of the head the resources that Google recommends, and the probe that the workers wait for.
fn size_for_head(container: &mut Container, cpus: u64, gigabytes: u64, port: At<u32>, servers: &Servers<'_>) {
    for (resource, amount) in [(CPU, cpus), (MEMORY, gigabytes * 1_000_000_000)] {
        let bounds = Bounds::exactly(At::new(Quantity::from_units(amount), servers.cause));
        container.resources.insert(resource.to_owned(), bounds);
    }
    let check = ProbeHandler::Tcp(IntOrString::Int(i32::try_from(*port).unwrap_or_default()));
    container.probes.readiness = Some(port.with(Probe::every(1, check)));
}

/// Applies `[pathways.rm]`, `[pathways.proxy]` or `[pathways.worker]`.
fn adjust(mut container: Container, keys: &Option<At<ComponentKeys>>, cx: &mut SpecContext<'_>) -> Container {
    if let Some(keys) = keys {
        override_flags(&mut container, keys.args.iter().map(text).collect(), cx);
        variables::apply(&mut container, &keys.env, cx);
        container::apply_resources(&mut container, &keys.resources, cx);
        container::apply_ports(&mut container, &keys.ports);
        container.privileged = keys.privileged;
        container.patch = patch::part(&keys.patch, Part::Container);
    }
    container
}

/// Adds arguments in place of pwc's flags of the same names.
///
/// The new arguments stay together and in order, since a value may follow its flag as an item of its own.
fn override_flags(container: &mut Container, args: Vec<At<String>>, cx: &mut SpecContext<'_>) {
    let mut names = HashMap::new();
    for (name, arg) in args.iter().filter_map(|arg| Some((flag_name(arg)?, arg))) {
        if let Some(first) = names.insert(name, arg.span) {
            cx.sink
                .report(codes::CONFLICTING_KEYS, arg.span, format!("the flag {} is given twice", quoted(name)))
                .also(first, "first given here")
                .help("keep one: the server reads only the last");
        }
    }
    container.args.retain(|arg| flag_name(arg).is_none_or(|name| !names.contains_key(name)));
    container.args.extend(args);
}

fn flag_name(arg: &str) -> Option<&str> {
    arg.strip_prefix("--")?.split('=').next()
}

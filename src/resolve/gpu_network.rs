//! What GPU and Trainium machines need: the driver's libraries, a network stack between hosts, and NVLink.

use super::claims;
use super::context::SpecContext;
use super::on_selector::Seat;
use crate::base::diagnostic::codes;
use crate::base::json::json;
use crate::base::source::{At, Span};
use crate::base::units::Quantity;
use crate::base::wording::{list, quoted};
use crate::hardware::{Attachment, Daemon, GPU_NETWORKS, GpuNetwork, HUGE_PAGES, Hardware, HugePages, Link};
use crate::ir::choices::{Medium, Target};
use crate::ir::{
    Affinity, Bounds, CHANNEL_CLAIM, Claim, Command, Container, Hosts, MEMORY, Pod, Stage, VariableValue, Volume,
    VolumeSource,
};
use crate::k8s::labels::{self, gke};
use crate::k8s::{names, since};
use crate::spec::HardwareKeys;

/// Kubernetes takes huge pages only beside cpu or memory. This is a request alone, so it limits nothing.
const MEMORY_BESIDE_HUGE_PAGES: Quantity = Quantity::binary_bytes(32 << 30);
/// The hosts of one NVL72 rack.
const NVLINK_HOSTS: u32 = 18;

pub fn is_daemon(name: &str) -> bool {
    GPU_NETWORKS.iter().flat_map(|network| &network.sidecar).any(|daemon| daemon.name == name)
}

/// Prepares the warning for a `networks` that no pod joins. A Pathways worker never gets as far as [`connect`].
pub fn expect_use(seat: &Seat<'_>, cx: &mut SpecContext<'_>) {
    let Some(networks) = seat.group.and_then(|group| group.keys.hardware.networks.as_ref()) else {
        return;
    };
    let help = match seat.hosts.and_then(|hosts| hosts.network).map(|link| link.stack) {
        Some(stack) if !matches!(stack.attachment, Attachment::Networks { .. }) => {
            format!("{stack} needs no additional networks; delete the key")
        }
        _ => "pods join these networks only with a `gpu_network`, which is off on one node, and without `host_network`"
            .to_owned(),
    };
    let key = seat.path_of(&["networks"], cx);
    cx.usage.unless_used(key, codes::UNUSED_NETWORKS, networks.key, "`networks` has no effect here").help(help);
}

/// A group of one node has no network by default. This gives it one, if another group of the job can use the same.
pub fn span_groups(all_hosts: &mut [Hosts], cx: &SpecContext<'_>) {
    let available = |hosts: &Hosts, keys: &HardwareKeys| {
        let link = hosts.hardware.default_link()?;
        let given = keys.networks.as_ref().map_or(0, |networks| networks.len());
        let is_ready = match link.stack.attachment {
            Attachment::Networks { optional, .. } => (given..=given + optional).contains(&(link.count as usize)),
            _ => true,
        };
        if keys.gpu_network.is_none() && is_ready { Some(link) } else { None }
    };
    let groups = all_hosts.iter().zip(&cx.roles.groups);
    let links = Vec::from_iter(
        groups.map(|(hosts, group)| hosts.network.map(|link| *link).or_else(|| available(hosts, &group.keys.hardware))),
    );
    for (hosts, link) in all_hosts.iter_mut().zip(&links) {
        if hosts.network.is_none() && links.iter().filter(|other| *other == link).count() > 1 {
            hosts.network = link.map(|link| hosts.hardware.with(link));
        }
    }
}

pub fn connect(pod: &mut Pod, main: &mut Container, seat: &Seat<'_>, cx: &mut SpecContext<'_>) {
    let (Some(hosts), Some(group)) = (seat.hosts, seat.group) else {
        return;
    };
    let keys = &group.keys.hardware;
    if let Hardware::Gpu(_) = *hosts.hardware {
        let libraries = VariableValue::text("/usr/local/nvidia/lib64");
        main.define("LD_LIBRARY_PATH", libraries, hosts.hardware.span).needed_by = Some("the GPU driver");
    }
    if let Some(domain) = hosts.compute_domain.filter(|is_on| **is_on) {
        claims::require_support("a ComputeDomain", domain.key, "set `compute_domain = false`", cx);
        main.claims.insert(CHANNEL_CLAIM.to_owned(), domain.with(Claim::Channel));
    }

    let Some(network) = hosts.network else { return };
    let (stack, cause) = (network.stack, network.span);
    match stack.attachment {
        Attachment::Networks { order, optional } => {
            if pod.host_network.is_none() {
                cx.usage.mark_used(seat.path_of(&["networks"], cx));
                join_networks(pod, network, (order, optional), *hosts.hardware, keys, cx);
            }
        }
        Attachment::Claim { name, class } => {
            if keys.gpu_network.is_some() {
                let other = hosts.hardware.default_link().map_or("none", |link| link.stack.name);
                claims::require_support(stack.name, cause, &format!("set `gpu_network = \"{other}\"`"), cx);
            }
            let claim = Claim::Devices { class: class.to_owned(), count: network.count };
            main.claims.insert(name.to_owned(), network.with(claim));
        }
        Attachment::Resource(name) => {
            let cards = network.with(Quantity::from_units(network.count.into()));
            main.resources.insert(name.to_owned(), Bounds::exactly(cards));
        }
    }
    if let Some(pages) = &stack.huge_pages {
        request_huge_pages(main, pages, cause);
    }
    if let Some(reach) = stack.reach {
        keep_together(pod, network.with(reach), hosts, cx);
    }
    for &(name, value) in stack.env {
        main.define(name, VariableValue::text(value), cause).needed_by = Some("the GPU network");
    }
    main.capabilities = words(stack.capabilities, cause);
    add_daemon_and_volumes(pod, main, stack, cause);
}

fn add_daemon_and_volumes(pod: &mut Pod, main: &mut Container, stack: &GpuNetwork, cause: Span) {
    let mut daemon = stack.sidecar.as_ref().map(|daemon| start_daemon(pod, daemon, cause));
    for wanted in stack.volumes {
        let source = wanted.host_path.map_or(VolumeSource::Empty { medium: Medium::Disk, size: None }, |path| {
            VolumeSource::HostPath { path: path.to_owned(), kind: None }
        });
        let volume = Volume::added(wanted.name, source, cause);
        for (container, path) in [(Some(&mut *main), wanted.main), (daemon.as_mut(), wanted.daemon)] {
            if let (Some(container), Some(path)) = (container, path) {
                container.mount(&volume, At::new(path.to_owned(), cause));
            }
        }
        pod.volumes.push(volume);
    }
    if let Some(daemon) = daemon {
        pod.containers.push(daemon);
    }
}

fn request_huge_pages(main: &mut Container, pages: &HugePages, cause: Span) {
    main.resources.insert(HUGE_PAGES.to_owned(), Bounds::exactly(At::new(pages.per_pod, cause)));
    let memory = Bounds { request: Some(At::new(MEMORY_BESIDE_HUGE_PAGES, cause)), limit: None };
    main.resources.insert(MEMORY.to_owned(), At::new(memory, cause));
}

/// Keeps the hosts within the network's `reach`, or in one rack if they share NVLink, unless something else does.
fn keep_together(pod: &mut Pod, reach: At<&'static str>, hosts: &Hosts, cx: &SpecContext<'_>) {
    let is_one_rack = hosts.compute_domain.is_some_and(|is_on| *is_on) && hosts.count() <= NVLINK_HOSTS;
    let node_label = if is_one_rack { labels::NVLINK_CLIQUE } else { *reach };
    let is_placed = pod.placement.is_some() || pod.node_selector.contains_key(node_label);
    if hosts.count() == 1 || is_placed || *cx.cluster.versions.kubernetes < since::kubernetes::MISMATCH_LABEL_KEYS {
        return;
    }
    let replica_label = match cx.target {
        Target::JobSet => labels::jobset::JOB_KEY,
        Target::Lws => labels::lws::GROUP_KEY,
    };
    pod.labels.insert(labels::FABRIC.to_owned(), reach.with("true".to_owned()));
    pod.affinity = Some(reach.with(Affinity { node_label, replica_label }));
}

fn words(words: &[&str], cause: Span) -> Vec<At<String>> {
    words.iter().map(|&word| At::new(word.to_owned(), cause)).collect()
}

fn start_daemon(pod: &mut Pod, daemon: &Daemon, cause: Span) -> Container {
    // GKE reads this annotation as YAML, of which JSON is a part.
    let devices: Vec<_> = daemon.devices.iter().map(|path| json!({ "path": path })).collect();
    let annotation = format!("{}{}", gke::DEVICES_PREFIX, daemon.name);
    pod.annotations.entry(annotation).or_insert(At::new(json!(devices).to_string(), cause));
    let mut container = Container {
        name: At::new(daemon.name.to_owned(), cause),
        stage: Stage::Support,
        image: At::new(daemon.image.to_owned(), cause),
        command: Some(At::new(Command::Exec(words(daemon.command, cause)), cause)),
        capabilities: words(daemon.capabilities, cause),
        // Only root is given the capabilities that it asks for.
        stays_root: pod.run_as.is_some(),
        ..Container::default()
    };
    for &(name, value) in daemon.env {
        container.define(name, VariableValue::text(value), cause).needed_by = Some("the GPU network");
    }
    container
}

fn join_networks(
    pod: &mut Pod,
    network: At<Link>,
    (order, optional): (&str, usize),
    hardware: Hardware,
    keys: &HardwareKeys,
    cx: &mut SpecContext<'_>,
) {
    let (stack, most) = (network.stack, network.count as usize);
    let fewest = most.saturating_sub(optional);
    let count = || if fewest < most { format!("{fewest} or {most}") } else { most.to_string() };
    let needs = || format!("{stack} on {hardware} needs {} additional networks", count());
    let Some(networks) = &keys.networks else {
        let others = hardware.links().map(|link| link.stack.name).filter(|name| *name != stack.name).chain(["none"]);
        let others = list(others.map(|name| format!("gpu_network = \"{name}\"")), "or");
        cx.sink
            .report(codes::MISSING_KEY, network.span, format!("{}, and `networks` is not set", needs()))
            .help(format!("list them in `networks`, {order} (`kubectl get networks` shows them), or set {others}"));
        return;
    };
    if !(fewest..=most).contains(&networks.len()) {
        cx.sink
            .report(codes::INVALID_HARDWARE, networks.span, format!("{}, not {}", needs(), networks.len()))
            .also(network.span, "for this network")
            .help(format!("list {} of them, {order}, without `default`", count()));
        return;
    }
    check_network_names(networks, cx);
    let additional =
        (most - networks.len()..).zip(networks.iter()).map(|(index, name)| (stack.interface(index), name.as_str()));
    let interfaces = [("eth0".to_owned(), "default")].into_iter().chain(additional);
    let interfaces: Vec<_> =
        interfaces.map(|(interface, name)| json!({ "interfaceName": interface, "network": name })).collect();
    for (key, value) in [(gke::DEFAULT_INTERFACE, "eth0".to_owned()), (gke::INTERFACES, json!(interfaces).to_string())]
    {
        pod.annotations.entry(key.to_owned()).or_insert(networks.with(value));
    }
}

fn check_network_names(networks: &[At<String>], cx: &mut SpecContext<'_>) {
    for (index, name) in networks.iter().enumerate() {
        let earlier = networks.iter().take(index).find(|other| *other == name);
        if name.as_str() == "default" {
            cx.sink
                .report(codes::INVALID_VALUE, name.span, "`default` is not an additional network")
                .help("pwc adds it as eth0; list the others");
        } else if let Some(earlier) = earlier {
            cx.sink
                .report(codes::INVALID_VALUE, name.span, format!("the network {} is listed twice", quoted(name)))
                .also(earlier.span, "first listed here")
                .help("each interface has a network of its own");
        } else if let Err(invalid) = names::dns_subdomain(name) {
            cx.sink.invalid(codes::INVALID_VALUE, name.span, invalid);
        }
    }
}

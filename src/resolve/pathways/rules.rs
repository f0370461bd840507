//! Which keys fit Pathways, and each of its modes.

use crate::base::diagnostic::codes;
use crate::base::source::{At, Span};
use crate::base::wording::{list, quoted};
use crate::document::keys_of;
use crate::ir::Hosts;
use crate::ir::choices::{PathwaysMode, Target};
use crate::resolve::context::{SpecContext, key_of};
use crate::resolve::patch::{self, Part};
use crate::spec::{PathwaysKeys, ServingKeys};

pub fn has_main(mode: PathwaysMode, cx: &SpecContext<'_>) -> bool {
    match mode {
        PathwaysMode::Job => true,
        PathwaysMode::Headless | PathwaysMode::Shared => false,
        PathwaysMode::Client => cx.roles.top.container_keys().next().is_some(),
    }
}

pub fn check(keys: &At<Box<PathwaysKeys>>, mode: PathwaysMode, all_hosts: &[Hosts], cx: &mut SpecContext<'_>) {
    check_groups(keys.key, cx);
    if cx.knows_hardware {
        check_hardware(keys, all_hosts, cx);
        check_shapes(keys, mode, all_hosts, cx);
        check_counts(all_hosts, cx);
    }
    if cx.target == Target::JobSet {
        let written =
            cx.roles.pod_tables().flat_map(|table| table.among(&["max_pod_restarts", "max_container_restarts"]));
        for key in Vec::from_iter(written) {
            let help = "`max_slice_restarts` restarts a worker, and `max_restarts` the whole job";
            warn_of_no_effect(&key, Some(key.span), "under Pathways", help, cx);
        }
    }
    let chosen = keys.mode.map_or(keys.key, |mode| mode.span);
    if !has_main(mode, cx) {
        check_without_main(chosen, cx);
    }
    cx.only_with(("service", key_of(&keys.service)), "`mode = \"client\"`", mode == PathwaysMode::Client);
    match mode {
        PathwaysMode::Shared => check_shared(keys, chosen, cx),
        PathwaysMode::Client => check_client(keys, chosen, cx),
        PathwaysMode::Job | PathwaysMode::Headless => {}
    }
}

fn check_groups(pathways: Span, cx: &mut SpecContext<'_>) {
    let mut refuse = |key: At<&str>, place: &str, help: &str| {
        cx.sink
            .report(codes::CONFLICTING_KEYS, key.span, format!("under Pathways, `{key}` has no place {place}"))
            .also(pathways, "Pathways is turned on here")
            .help(help);
    };
    let tables = cx.roles.groups.iter().map(|role| role.declared);
    for leader in tables.clone().chain([cx.roles.top]).flat_map(|table| table.among(&["leader"])) {
        refuse(leader, "in a spec", "the first pod is the head: write `[head]`, and its program at the top level");
    }
    for group in tables {
        for key in group.container_keys() {
            let help =
                "workers run no program of yours; put it at the top level, or change theirs in `[pathways.worker]`";
            refuse(key, "in a group", help);
        }
        let lws_patch = group.get("patch").among(&["lws"]);
        for key in group.among(keys_of::<ServingKeys>()).chain(group.among(&["replicas", "xla_flags"])).chain(lws_patch)
        {
            refuse(key, "in a group", "all groups are one cluster; move it to the top level");
        }
        for key in group.among(&["depends_on"]) {
            refuse(key, "in a group", "all groups are one cluster and start together; delete it");
        }
    }
}

fn check_hardware(keys: &At<Box<PathwaysKeys>>, all_hosts: &[Hosts], cx: &mut SpecContext<'_>) {
    for (hosts, role) in all_hosts.iter().zip(&cx.roles.groups) {
        if !hosts.is_tpu() {
            let (code, span) = match role.keys.hardware.accelerator {
                Some(_) => (codes::INVALID_HARDWARE, hosts.hardware.span),
                None => (codes::MISSING_KEY, role.declared.key().unwrap_or(keys.key)),
            };
            cx.sink
                .report(code, span, "Pathways needs a TPU `accelerator`")
                .also(keys.key, "Pathways is turned on here")
                .help("name the slices, such as `accelerator = \"v6e-16\"`; the head runs on a CPU node by itself");
        }
        if *hosts.containers_per_host > 1 {
            cx.sink
                .report(
                    codes::CONFLICTING_KEYS,
                    hosts.containers_per_host.span,
                    "a Pathways worker takes its whole host",
                )
                .also(keys.key, "Pathways is turned on here")
                .help("delete `containers_per_host`");
        }
    }
}

/// Refuses several groups, or groups of different shapes, where only one can be used.
fn check_shapes(keys: &PathwaysKeys, mode: PathwaysMode, all_hosts: &[Hosts], cx: &mut SpecContext<'_>) {
    let Some((first, others)) = all_hosts.split_first() else {
        return;
    };
    let other_shape = others.iter().find(|hosts| hosts.hardware != first.hardware);
    let clash = match (mode, other_shape, &keys.instance_type) {
        (PathwaysMode::Client, Some(other), _) => {
            Some((other.hardware.span, "a client borrows slices of one shape", "write a client for each shape"))
        }
        (_, Some(_), Some(instance)) => Some((
            instance.span,
            "`instance_type` names one shape, and the groups have several",
            "override `--expected_instances` in `pathways.rm.args`",
        )),
        (PathwaysMode::Client, ..) => None,
        _ if cx.target == Target::JobSet => None,
        _ => cx.roles.groups.get(1).map(|second| {
            (
                second.name.span,
                "the workers of an LWS are all alike, so a Pathways cluster there has one group",
                "use `slices` for more of one shape, or a JobSet",
            )
        }),
    };
    if let Some((span, message, help)) = clash {
        cx.sink
            .report(codes::CONFLICTING_KEYS, span, message)
            .also(first.hardware.span, "the first shape is here")
            .help(help);
    }
}

fn check_counts(all_hosts: &[Hosts], cx: &mut SpecContext<'_>) {
    let Some(first) = all_hosts.first() else { return };
    let slices: u64 = all_hosts.iter().map(|hosts| u64::from(hosts.slices())).sum();
    if let Some(elastic) = cx.spec.workload.elastic_slices.filter(|elastic| u64::from(elastic.0) > slices) {
        cx.sink
            .report(
                codes::CONFLICTING_KEYS,
                elastic.span,
                format!("{} slices cannot be down when there are {slices}", elastic.0),
            )
            .also(first.units.span, "the slices are counted here")
            .help(format!("`elastic_slices` goes from 0 to {slices}"));
    }
    if cx.target == Target::JobSet
        && let Some(replicas) = cx.spec.role.hardware.replicas
        && replicas.0 == 0
    {
        cx.sink
            .report(codes::INVALID_VALUE, replicas.span, "a JobSet of no clusters would run nothing")
            .help("only an LWS scales to 0");
    }
}

pub fn check_libtpu(keys: &PathwaysKeys, cx: &mut SpecContext<'_>) {
    if let Some(path) = &keys.libtpu
        && (!path.starts_with('/') || path.ends_with('/'))
    {
        cx.sink
            .report(codes::INVALID_VALUE, path.span, format!("{} is not the absolute path of a file", quoted(path)))
            .help("write where the containers find it, such as `/opt/libtpu/libtpu.so`");
    }
}

fn check_without_main(chosen: Span, cx: &mut SpecContext<'_>) {
    // One mistake, however many keys describe the program.
    let written: Vec<_> = cx.roles.top.container_keys().collect();
    if let Some(first) = written.first() {
        let keys = list(&written, "and");
        cx.sink
            .report(
                codes::CONFLICTING_KEYS,
                first.span,
                format!("`{first}` describes a main container, and this mode has none"),
            )
            .also(chosen, "the mode is chosen here")
            .help(format!("drop {keys}; a program runs in `\"job\"` mode, or as a `\"client\"` of a shared service"));
    }
    let stack_traces = cx.spec.debug.stack_traces.filter(|on| **on);
    for (key, span) in [("debug.stack_traces", key_of(&stack_traces)), ("tensorboard", key_of(&cx.spec.tensorboard))] {
        warn_of_no_effect(key, span, "without a main container", "set it where the program runs", cx);
    }
}

fn check_shared(keys: &PathwaysKeys, chosen: Span, cx: &mut SpecContext<'_>) {
    let proxy_keys = [("elastic_slices", key_of(&cx.elastic_slices())), ("pathways.proxy", key_of(&keys.proxy))];
    refuse_keys(&proxy_keys, "a shared service has no proxy", "set it in each client's spec", chosen, cx);
    for (key, span) in [
        ("proxy_image", key_of(&keys.proxy_image)),
        ("elastic_flag", key_of(&keys.elastic_flag)),
        ("debug.xla_dump", key_of(&cx.spec.debug.xla_dump)),
    ] {
        warn_of_no_effect(key, span, "on a shared service, which has no proxy", "set it in each client's spec", cx);
    }
}

fn check_client(keys: &At<Box<PathwaysKeys>>, chosen: Span, cx: &mut SpecContext<'_>) {
    const WORKERS_KEYS: &[&str] = &[
        "capacity",
        "reservation",
        "placement_policy",
        "slicing",
        "max_slice_restarts",
        "node_selector",
        "avoid_nodes",
        "tolerations",
        "place",
    ];
    const HELP: &str = "set it in the shared service's spec; `[head]` places the client's own pod";
    let server_keys = [("pathways.rm", key_of(&keys.rm)), ("pathways.worker", key_of(&keys.worker))];
    refuse_keys(&server_keys, "a client has only a proxy", "set it in the shared service's spec", chosen, cx);
    let tables = cx.roles.tables();
    let colocated = cx.roles.top.get("pathways").get("colocated_python");
    let written = tables.flat_map(|table| table.among(WORKERS_KEYS)).chain(colocated.container_keys().take(1));
    let patches =
        [Part::Pod, Part::Job].into_iter().flat_map(|part| patch::mentions(&cx.spec.role.program.patch, part));
    let others = patches
        .map(|span| At::new("patch", span))
        .chain(key_of(&keys.server_image).map(|span| At::new("server_image", span)));
    for key in Vec::from_iter(written.chain(others)) {
        warn_of_no_effect(&key, Some(key.span), "on a client, which has no workers", HELP, cx);
    }
}

fn refuse_keys(keys: &[(&str, Option<Span>)], reason: &str, help: &str, chosen: Span, cx: &mut SpecContext<'_>) {
    for (key, span) in keys.iter().filter_map(|(key, span)| Some((key, (*span)?))) {
        cx.sink
            .report(codes::CONFLICTING_KEYS, span, format!("{reason}, so `{key}` cannot apply"))
            .also(chosen, "the mode is chosen here")
            .help(help);
    }
}

pub fn warn_of_no_effect(key: &str, span: Option<Span>, place: &str, help: &str, cx: &mut SpecContext<'_>) {
    if let Some(span) = span {
        cx.sink.report(codes::PATHWAYS_MODE, span, format!("`{key}` has no effect {place}")).help(help);
    }
}

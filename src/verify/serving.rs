//! The Service and the autoscaler in front of a workload.

use super::duplicates::{check_unique, repeats, report_repeat};
use super::report::Blame;
use super::{labels, quantities};
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::list;
use crate::k8s::Object;
use crate::k8s::view::{Cursor, keeps_running, pod_sets, protocol, request, scales};

/// A selector repeats the workload's name, so it is judged only when that name has passed.
pub fn check_service(service: Cursor, names_are_valid: bool, sink: &mut Sink) {
    let spec = service.get("spec");
    if names_are_valid {
        labels::check_labels(spec.get("selector"), sink);
    }
    let (kind, address) = (spec.get("type"), spec.get("clusterIP"));
    let is = |kinds: &[&str]| kinds.contains(&kind.text_or("ClusterIP"));
    let is_exposed = is(&["NodePort", "LoadBalancer"]);
    let ports = spec.get("ports");
    if is(&["ExternalName"]) {
        if !spec.get("externalName").is_set() {
            kind.report(sink, codes::MISSING_KEY, "an `ExternalName` Service needs `externalName`");
        }
    } else if is_exposed && address.text() == "None" {
        address.conflict(kind, sink, format!("a `{}` Service cannot be headless", kind.text()));
    } else if !ports.is_set() && address.text() != "None" {
        ports.report(sink, codes::MISSING_KEY, "a Service needs at least one port");
    }

    let for_balancers =
        ["loadBalancerClass", "loadBalancerSourceRanges", "allocateLoadBalancerNodePorts", "healthCheckNodePort"];
    let with_address = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"];
    let mut for_exposed: Vec<Cursor> = ports.items().map(|port| port.get("nodePort")).collect();
    if !spec.get("externalIPs").is_set() {
        for_exposed.push(spec.get("externalTrafficPolicy"));
    }
    let mut only = |fields: &mut dyn Iterator<Item = Cursor>, kinds: &[&str]| {
        for field in fields.filter(|field| field.is_set() && field.int() != Some(0) && !is(kinds)) {
            let message = format!("`{}` needs a Service of type {}", field.name, list(kinds, "or"));
            field.conflict(kind, sink, message).help("set `service_type` in `[serve]`");
        }
    };
    only(&mut for_balancers.iter().map(|field| spec.get(field)), &["LoadBalancer"]);
    only(&mut for_exposed.into_iter(), &["NodePort", "LoadBalancer"]);
    only(&mut with_address.iter().map(|field| spec.get(field)), &["ClusterIP", "NodePort", "LoadBalancer"]);
    let health = spec.get("healthCheckNodePort");
    if health.int() > Some(0) && spec.get("externalTrafficPolicy").text() != "Local" {
        health.refuse(sink, "needs `externalTrafficPolicy = \"Local\"`");
    }
    check_service_ports(ports, sink);
}

fn check_service_ports(ports: Cursor, sink: &mut Sink) {
    check_unique(ports.items(), "name", "port name", sink);
    for field in ["port", "nodePort"] {
        let key = |port| Some((Cursor::get(port, field).int().filter(|it| *it > 0)?, protocol(port)));
        for (first, again) in repeats(ports.items(), key) {
            report_repeat(first, again, field, format!("the Service has port {} twice", again.get(field).value), sink);
        }
    }
    for port in ports.items() {
        if ports.count() > 1 && !port.get("name").is_set() {
            port.report(sink, codes::MISSING_KEY, "in a Service with several ports, each needs a `name`");
        }
        let node_port = port.get("nodePort");
        if matches!(node_port.int(), Some(1..30_000 | 32_768..65_536)) {
            node_port
                .report(sink, codes::NODE_PORT_RANGE, "clusters take node ports from 30000 to 32767 by default")
                .help("choose one in that range, or leave it out");
        }
    }
}

pub fn check_autoscaler(autoscaler: Cursor, objects: &[Object], sink: &mut Sink) {
    let spec = autoscaler.get("spec");
    let (fewest, most) = (spec.get("minReplicas"), spec.get("maxReplicas"));
    if most.int() > Some(0) && fewest.int() > most.int() {
        let message = format!("the fewest replicas, {}, is more than the most, {}", fewest.value, most.value);
        fewest.conflict(most, sink, message);
    }
    let workload = objects.iter().find(|workload| scales(autoscaler.value, &workload.value));
    // An LWS shows the autoscaler only its leaders.
    let leaders = workload.and_then(|workload| pod_sets(Cursor::root(workload)).first().copied());
    for metric in spec.get("metrics").items() {
        check_metric(metric, sink);
        let (resource, share) =
            (metric.at(&["resource", "name"]).text(), metric.at(&["resource", "target", "averageUtilization"]));
        if !share.exists() {
            continue;
        }
        let Some(leaders) = leaders else {
            continue;
        };
        let lacks = |container: &Cursor| keeps_running(*container) && request(*container, resource).is_none();
        let lacking: Vec<Cursor> = leaders.containers().filter(lacks).map(|container| container.get("name")).collect();
        if let Some(first) = lacking.first()
            && request(leaders.spec(), resource).is_none()
        {
            let names = list(lacking.iter().map(|name| name.text()), "and");
            let message = format!(
                "scaling on a percentage of {resource} needs a {resource} request in every container of the leader"
            );
            share
                .report(sink, codes::MISSING_KEY, message)
                .also(first.span(), format!("has no {resource} request"))
                .help(format!("set `resources.{resource}` for {names}; until then the autoscaler does nothing"));
        }
    }
}

fn check_metric(metric: Cursor, sink: &mut Sink) {
    let kind = metric.get("type");
    let (source, amounts): (_, &[_]) = match kind.text() {
        "Resource" => ("resource", &["averageUtilization", "averageValue"]),
        "ContainerResource" => ("containerResource", &["averageUtilization", "averageValue"]),
        "Pods" => ("pods", &["averageValue"]),
        "Object" => ("object", &["value", "averageValue"]),
        "External" => ("external", &["value", "averageValue"]),
        _ => return,
    };
    let target = metric.at(&[source, "target"]);
    let given = amounts.iter().filter(|amount| target.get(amount).exists()).count();
    if !metric.get(source).exists() {
        kind.report(sink, codes::MISSING_KEY, format!("a metric of type `{}` needs `{source}`", kind.text()));
    } else if given == 0 || given > 1 && source != "object" {
        let message = format!("this metric's `target` needs one amount: {}", list(amounts, "or"));
        target.report(sink, codes::INVALID_VALUE, message);
    }
    for amount in ["value", "averageValue"].map(|field| target.get(field)) {
        if amount.exists() && quantities::check_quantity(amount, sink).is_some_and(|amount| amount.is_zero()) {
            amount.report(sink, codes::INVALID_VALUE, "an autoscaler's target must be above 0");
        }
    }
}

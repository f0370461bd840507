//! The pods behind a Service: ports, probes and a Service's name that work against their server.

use super::commands::{Invocation, file_name};
use super::probes::probed_port;
use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::k8s::view::{Cursor, PROBES, PodSet, pod_sets, target};
use crate::k8s::{Kind, Object, image};

/// Names that say that a port is the one that takes requests.
const SERVING_NAMES: [&str; 9] = ["http", "https", "api", "web", "serve", "server", "serving", "main", "app"];

pub fn check(service: Cursor, objects: &[Object], sink: &mut Sink) {
    let aim = target(service.value);
    let Some(workload) = objects.iter().find(|it| aim.is_some_and(|(kind, name)| it.is(kind) && it.name() == name))
    else {
        return;
    };
    let pod_sets = pod_sets(Cursor::root(workload));
    check_name(service, &pod_sets, sink);
    for port in service.at(&["spec", "ports"]).items().map(|port| port.get("targetPort")) {
        let Some(number) = port.int() else { continue };
        let containers = pod_sets.iter().flat_map(PodSet::containers);
        for server in containers.filter(|container| declared(*container, number).is_some()) {
            check_declared_ports(server, port, number, sink);
        }
        // Only the leader is behind the Service.
        if let [_, workers] = pod_sets.as_slice()
            && workers.kind == Kind::LeaderWorkerSet
            && workers.size > 0
        {
            check_workers(workers, port, sink);
        }
    }
}

fn check_declared_ports(server: Cursor, target: Cursor, number: i64, sink: &mut Sink) {
    let is_named = declared(server, number).is_some_and(|port| port.get("name").is_set());
    let mut ports = server.get("ports").items();
    if !is_named
        && !is_given(server, number)
        && let Some(other) = ports.find(|port| SERVING_NAMES.contains(&port.get("name").text()))
    {
        let (name, other) = (other.get("name").text(), other.get("containerPort"));
        let message = format!("the Service sends to port {number}, but the port called `{name}` is {}", other.value);
        target
            .report(sink, codes::UNDECLARED_PORT, message)
            .also(other.span(), "declared here")
            .help("use the port that the program listens on; if it listens on both, name both in `ports`");
    }
    // A server that is not told its port may as well have another of its own for health checks.
    if !is_given(server, number) {
        return;
    }
    for port in PROBES.map(|probe| probed_port(server.get(probe))) {
        if let Some(probed) = port.int()
            && declared(server, probed).is_none()
            && !is_given(server, probed)
        {
            port.report(
                sink,
                codes::UNDECLARED_PORT,
                format!("this probes port {probed}, but the server is on {number}"),
            )
            .also(target.span(), "the server's port")
            .help("use the port that the program listens on; if it listens on both, name both in `ports`");
        }
    }
}

fn check_workers(workers: &PodSet, target: Cursor, sink: &mut Sink) {
    for container in workers.spec().get("containers").items() {
        let is_served = |probe: &Cursor| {
            let port = probed_port(*probe);
            let number = container.get("ports").named(port.text()).map_or(port, |it| it.get("containerPort"));
            number.value == target.value
        };
        if let Some(probe) = PROBES.map(|probe| container.get(probe)).into_iter().find(is_served) {
            probe
                .report(
                    sink,
                    codes::PROBED_WORKERS,
                    "this probes the server's port on the workers, but only the leader serves",
                )
                .also(target.span(), "the server's port")
                .help("move the probe to `[leader]`, as in `leader.probes.liveness`");
        }
    }
}

/// The kubelet gives each pod `NAME_PORT=tcp://...` for each Service, and programs read that name as a number.
fn check_name(service: Cursor, pod_sets: &[PodSet], sink: &mut Sink) {
    let name = service.at(&["metadata", "name"]);
    if service.at(&["spec", "clusterIP"]).text() == "None" {
        return;
    }
    let variable = format!("{}_PORT", name.text().to_uppercase().replace('-', "_"));
    let is_namesake = |program: &str| file_name(program).split('.').next() == Some(name.text());
    let is_misled = |container: Cursor| {
        let invocation = Invocation::of_container(container);
        let runs_it = |call: &Vec<&str>| {
            let modules = call.windows(2).filter(|pair| matches!(pair[0], "-m" | "exec")).map(|pair| &pair[1]);
            call.first().into_iter().chain(modules).any(|program| is_namesake(program))
        };
        let image = image::short_name(container.get("image").text());
        let is_entry_point = !invocation.has_command && image.split('-').next().is_some_and(is_namesake);
        // Looking for the name first spares parsing most scripts.
        let is_run = invocation.mentions(name.text()) && invocation.calls().iter().any(runs_it);
        container.get("env").named(&variable).is_none() && (is_entry_point || is_run)
    };
    let linked = pod_sets.iter().filter(|pods| pods.spec().get("enableServiceLinks").value != false);
    if linked.flat_map(PodSet::containers).any(is_misled) {
        let message = format!(
            "Kubernetes sets `{variable}=tcp://...`, which {} may take for its own setting",
            quoted(name.text())
        );
        name.report(sink, codes::SERVICE_VARIABLE, message)
            .help("give the Service another name, or set `patch.pod.enableServiceLinks = false`");
    }
}

fn declared(container: Cursor, number: i64) -> Option<Cursor> {
    container.get("ports").items().find(|port| port.get("containerPort").int() == Some(number))
}

/// Whether the program is told this number, in its arguments or its variables.
fn is_given(container: Cursor, number: i64) -> bool {
    let values = container.get("env").items().map(|variable| variable.get("value"));
    let mut texts = container.get("command").items().chain(container.get("args").items()).chain(values);
    texts.any(|text| text.text().split(|c: char| !c.is_ascii_digit()).any(|digits| digits.parse() == Ok(number)))
}

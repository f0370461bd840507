//! Rules that span the fields of one container.

use super::duplicates::{check_unique, repeats, report_repeat};
use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::ir::DEFAULT_GRACE_PERIOD;
use crate::k8s::image;
use crate::k8s::view::{Cursor, PROBES, keeps_running, protocol};

/// `claims` are volumes that the controller adds to the pod.
pub fn check(container: Cursor, pod: Cursor, claims: &[&str], sink: &mut Sink) {
    check_image(container, sink);
    check_unique(container.get("env").items(), "name", "variable", sink);
    check_ports(container.get("ports"), sink);
    check_mounts(container, pod, claims, sink);
    check_probes(container, pod, sink);
    check_privileges(container.get("securityContext"), pod, sink);
    check_restarts(container, pod, sink);
}

fn check_restarts(container: Cursor, pod: Cursor, sink: &mut Sink) {
    check_unique(container.get("resizePolicy").items(), "resourceName", "resource", sink);
    for resize in container.get("resizePolicy").items().map(|it| it.get("restartPolicy")) {
        if resize.text() == "RestartContainer" && pod.get("restartPolicy").text() == "Never" {
            resize.refuse(sink, "must be `NotRequired` in a pod that never restarts");
        }
    }
    let rules = container.get("restartPolicyRules");
    if rules.is_set() && !container.get("restartPolicy").is_set() {
        rules.refuse(sink, "needs the container's own `restartPolicy`");
    }
}

fn check_image(container: Cursor, sink: &mut Sink) {
    let image = container.get("image");
    if image.text().trim().is_empty() {
        let message = format!("the container {} has no image", quoted(container.get("name").text()));
        image.report(sink, codes::MISSING_KEY, message).help("set `image`, as in `image = \"python:3.12\"`");
    } else if image.text().trim() != image.text() {
        image.refuse(sink, "starts or ends with white space").help(format!("write {}", quoted(image.text().trim())));
    } else if let Err(invalid) = image::check(image.text()) {
        sink.invalid(codes::INVALID_VALUE, image.span(), invalid);
    }
}

fn check_ports(ports: Cursor, sink: &mut Sink) {
    check_unique(ports.items(), "name", "port name", sink);
    let key = |port| Some((Cursor::get(port, "containerPort").int()?, protocol(port)));
    for (first, again) in repeats(ports.items(), key) {
        let message = format!("port {} is declared twice", again.get("containerPort").value);
        report_repeat(first, again, "containerPort", message, sink);
    }
}

fn check_mounts(container: Cursor, pod: Cursor, claims: &[&str], sink: &mut Sink) {
    let (mounts, devices, volumes) =
        (container.get("volumeMounts"), container.get("volumeDevices"), pod.get("volumes"));
    if !mounts.is_set() && !devices.is_set() {
        return;
    }
    check_unique(mounts.items(), "mountPath", "mount path", sink);
    check_unique(devices.items(), "devicePath", "device path", sink);
    check_unique(devices.items(), "name", "device", sink);
    let known: foldhash::HashSet<_> = volumes.names().collect();
    for name in mounts.items().chain(devices.items()).map(|mount| mount.get("name")) {
        if name.is_set() && !known.contains(name.text()) {
            name.check_reference(sink, "volume", volumes.names().chain(claims.iter().copied()));
        }
    }
    mounts.items().for_each(|mount| check_mount(mount, container, sink));
    devices.items().for_each(|device| check_device(device, mounts, volumes, sink));
}

fn check_mount(mount: Cursor, container: Cursor, sink: &mut Sink) {
    let (path, propagation) = (mount.get("mountPath"), mount.get("mountPropagation"));
    if path.is_set() && !path.text().starts_with('/') {
        let absolute = format!("/{}", path.text().trim_start_matches(['.', '~', '/']));
        path.report(sink, codes::INVALID_VALUE, format!("the mount path {} is not absolute", quoted(path.text())))
            .help(format!("start it with `/`, as in {}", quoted(&absolute)));
    }
    if propagation.text() == "Bidirectional" && !container.at(&["securityContext", "privileged"]).is_true() {
        propagation
            .refuse(sink, "can be `Bidirectional` only in a privileged container")
            .help("set `privileged = true`");
    }
    let recursive = mount.get("recursiveReadOnly");
    if matches!(recursive.text(), "Enabled" | "IfPossible")
        && (!mount.get("readOnly").is_true() || propagation.text_or("None") != "None")
    {
        recursive.refuse(sink, "needs `readOnly = true`, and no `mountPropagation`");
    }
}

fn check_device(device: Cursor, mounts: Cursor, volumes: Cursor, sink: &mut Sink) {
    let (name, path) = (device.get("name"), device.get("devicePath"));
    let is_claim = |volume: Cursor| volume.get("persistentVolumeClaim").exists() || volume.get("ephemeral").exists();
    let shares = |mount: &Cursor| mount.get("name").value == name.value || mount.get("mountPath").value == path.value;
    if volumes.named(name.text()).is_some_and(|volume| !is_claim(volume)) {
        name.report(sink, codes::INVALID_VALUE, "only a claim can be attached as a block device");
    } else if let Some(mount) = mounts.items().find(shares) {
        device.conflict(mount, sink, "a block device cannot share its volume or its path with a mount");
    }
}

fn check_probes(container: Cursor, pod: Cursor, sink: &mut Sink) {
    let (probes, lifecycle) = (PROBES.map(|probe| container.get(probe)), container.get("lifecycle"));
    if !keeps_running(container) {
        for field in probes.into_iter().chain([lifecycle]).filter(|field| field.exists()) {
            let what = if field.name == "lifecycle" { "lifecycle hooks" } else { "probes" };
            field
                .report(sink, codes::INVALID_VALUE, format!("an init container cannot have {what}"))
                .help("it runs to its end before the others start; one that keeps running goes in `[sidecars.NAME]`");
        }
        return;
    }
    for probe in probes.into_iter().filter(|probe| probe.exists()) {
        let (successes, grace) = (probe.get("successThreshold"), probe.get("terminationGracePeriodSeconds"));
        if probe.name == "readinessProbe" && grace.exists() {
            grace.refuse(sink, "cannot be set on a readiness probe, which never stops a container");
        } else if probe.name != "readinessProbe" && successes.int() > Some(1) {
            successes.refuse(sink, "must be 1 in a startup or liveness probe");
        }
        for port in ["httpGet", "tcpSocket"].map(|handler| probe.at(&[handler, "port"])) {
            if !port.text().is_empty() && container.get("ports").named(port.text()).is_none() {
                let message =
                    format!("the container has no port called {}, so this probe never passes", quoted(port.text()));
                port.report(sink, codes::UNKNOWN_PROBE_PORT, message).help("give the number, or name it in `ports`");
            }
        }
    }
    if !lifecycle.exists() {
        return;
    }
    let grace = pod.get("terminationGracePeriodSeconds");
    for sleep in ["postStart", "preStop"].map(|hook| lifecycle.at(&[hook, "sleep", "seconds"])) {
        let seconds =
            grace.int().map_or(DEFAULT_GRACE_PERIOD.seconds().into(), |seconds| if seconds < 0 { 1 } else { seconds });
        if sleep.int() > Some(seconds) {
            sleep
                .conflict(grace, sink, format!("a hook cannot sleep past the pod's grace period of {seconds} seconds"))
                .help("raise `grace_period`");
        }
    }
}

fn check_privileges(security: Cursor, pod: Cursor, sink: &mut Sink) {
    let (escalation, privileged) = (security.get("allowPrivilegeEscalation"), security.get("privileged"));
    if escalation.value == false {
        let mut added = security.at(&["capabilities", "add"]).items();
        if privileged.is_true() {
            escalation.conflict(privileged, sink, "a privileged container cannot forbid privilege escalation");
        } else if let Some(admin) = added.find(|capability| capability.text() == "CAP_SYS_ADMIN") {
            escalation.conflict(admin, sink, "a container with `CAP_SYS_ADMIN` cannot forbid privilege escalation");
        }
    }
    let proc_mount = security.get("procMount");
    if proc_mount.text() == "Unmasked" && pod.get("hostUsers").value != false {
        proc_mount.refuse(sink, "can be `Unmasked` only in a pod with `hostUsers = false`");
    }
}

//! What the API server's Pod Security admission would refuse, in the version that comes with the cluster's release.
//!
//! The rules follow `policy/check_*.go` in kubernetes/pod-security-admission.

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::At;
use crate::base::units::Version;
use crate::base::wording::quoted;
use crate::ir::Workload;
use crate::ir::choices::PodSecurity;
use crate::k8s::since::pod_security as since;
use crate::k8s::view::{Cursor, PROBES, PodSet};

#[rustfmt::skip]
const BASELINE_CAPABILITIES: &[&str] = &[
    "AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP",
    "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT",
];
const RESTRICTED_CAPABILITIES: &[&str] = &["NET_BIND_SERVICE"];
const RESTRICTED_VOLUMES: [&str; 9] = [
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];
const CONFINING_PROFILES: [&str; 2] = ["RuntimeDefault", "Localhost"];
/// The container's name follows it.
pub const APPARMOR_ANNOTATION: &str = "container.apparmor.security.beta.kubernetes.io/";

const DELETE: &str = "delete this";

pub fn check(pods: &PodSet, resolved: &Workload, sink: &mut Sink) {
    let Some(level) = resolved.pod_security else { return };
    let release = *resolved.versions.kubernetes;
    let has_own_users = release >= since::USER_NAMESPACES && pods.spec().get("hostUsers").value == false;
    let mut judge = Judge { level, release, has_own_users, sink };
    judge.pod(pods);
    pods.containers().for_each(|container| judge.container(container));
    if judge.is_restricted() {
        pods.containers().for_each(|container| judge.demands(pods.spec(), container));
    }
}

struct Judge<'a> {
    level: At<PodSecurity>,
    release: Version,
    /// Whether the pod is in a user namespace, where root is harmless.
    has_own_users: bool,
    sink: &'a mut Sink,
}

impl Judge<'_> {
    fn pod(&mut self, pods: &PodSet) {
        let spec = pods.spec();
        for field in ["hostNetwork", "hostPID", "hostIPC"].map(|name| spec.get(name)) {
            if field.is_true() {
                self.forbid(field, &quoted(field.name), DELETE);
            }
        }
        for source in spec.get("volumes").items().flat_map(Cursor::entries).filter(|field| field.name != "name") {
            if source.name == "hostPath" {
                let help =
                    "mount an `empty` folder, a `pvc` or a `bucket`; a `gpu_network` cannot do without the host's";
                self.forbid(source, "folders of the host", help);
            } else if self.is_restricted() && !RESTRICTED_VOLUMES.contains(&source.name) {
                self.forbid(source, &format!("{} volumes", quoted(source.name)), "mount it through a `pvc`");
            }
        }
        for name in spec.at(&["securityContext", "sysctls"]).items().map(|sysctl| sysctl.get("name")) {
            if !self.allows(since::SYSCTLS, name.text()) {
                self.forbid(name, &format!("the sysctl {}", quoted(name.text())), DELETE);
            }
        }
        for profile in pods.annotations() {
            let is_confining =
                matches!(profile.text(), "" | "runtime/default") || profile.text().starts_with("localhost/");
            if profile.name.starts_with(APPARMOR_ANNOTATION) && !is_confining {
                self.forbid(profile, "this AppArmor profile", DELETE);
            }
        }
        self.context(spec.get("securityContext"));
    }

    fn container(&mut self, container: Cursor) {
        let context = container.get("securityContext");
        self.context(context);
        if context.get("privileged").is_true() {
            self.forbid(
                context.get("privileged"),
                "privileged containers",
                "delete this; TPUs and GPUs do not need it",
            );
        }
        let allowed = if self.is_restricted() { RESTRICTED_CAPABILITIES } else { BASELINE_CAPABILITIES };
        for added in context.at(&["capabilities", "add"]).items().filter(|it| !allowed.contains(&it.text())) {
            let help = "do without it; if it comes with the GPU network, set `gpu_network = \"none\"`";
            self.forbid(added, &format!("the capability {}", quoted(added.text())), help);
        }
        let mount = context.get("procMount");
        if mount.text_or("Default") != "Default" && (self.is_restricted() || !self.has_own_users) {
            self.forbid(mount, "this `procMount`", DELETE);
        }
        for port in container.get("ports").items().map(|port| port.get("hostPort")) {
            if port.int().is_some_and(|number| number != 0) {
                self.forbid(port, "ports of the host", "delete this, and reach the pod through a Service");
            }
        }
        if self.release >= since::PROBE_HOSTS {
            let probes = PROBES.map(|name| container.get(name));
            let handlers = probes.into_iter().chain(container.get("lifecycle").entries());
            let hosts = handlers.flat_map(|it| [it.at(&["httpGet", "host"]), it.at(&["tcpSocket", "host"])]);
            for host in hosts.filter(|host| host.is_set()) {
                self.forbid(host, "a `host` in probes and hooks", "delete this; the default is the pod's own address");
            }
        }
    }

    /// The fields that a pod's and a container's `securityContext` have in common.
    fn context(&mut self, context: Cursor) {
        for profile in ["seccompProfile", "appArmorProfile"] {
            let kind = context.at(&[profile, "type"]);
            if kind.exists() && !CONFINING_PROFILES.contains(&kind.text()) {
                self.forbid(kind, &format!("this `{profile}`"), "use `RuntimeDefault` or `Localhost`");
            }
        }
        for option in context.get("seLinuxOptions").entries().filter(|option| option.is_set()) {
            let is_allowed =
                option.name == "level" || (option.name == "type" && self.allows(since::SELINUX_TYPES, option.text()));
            if !is_allowed {
                self.forbid(option, &format!("this SELinux {}", option.name), DELETE);
            }
        }
        let host_process = context.at(&["windowsOptions", "hostProcess"]);
        if host_process.is_true() {
            self.forbid(host_process, "host processes", DELETE);
        }
        if self.is_restricted() && !self.has_own_users {
            for (field, is_root) in [
                (context.get("runAsUser"), context.get("runAsUser").int() == Some(0)),
                (context.get("runAsNonRoot"), context.get("runAsNonRoot").value == false),
            ] {
                if is_root {
                    self.forbid(field, "running as root", "run as another user, as with `run_as.user = 1000`");
                }
            }
        }
    }

    /// What `restricted` wants stated. pwc states it all, so only a patch can leave it out.
    fn demands(&mut self, spec: Cursor, container: Cursor) {
        let (of_pod, own) = (spec.get("securityContext"), container.get("securityContext"));
        let is_inherited = |field| own.get(field).exists() || of_pod.get(field).exists();
        if !self.has_own_users && !is_inherited("runAsNonRoot") {
            self.demand(of_pod.get("runAsNonRoot"), "`runAsNonRoot = true`");
        }
        if spec.at(&["os", "name"]).text() == "windows" {
            return;
        }
        if !is_inherited("seccompProfile") {
            self.demand(of_pod.get("seccompProfile"), "a `seccompProfile`");
        }
        if own.get("allowPrivilegeEscalation").value != false && !own.get("privileged").is_true() {
            self.demand(own.get("allowPrivilegeEscalation"), "`allowPrivilegeEscalation = false`");
        }
        let dropped = own.at(&["capabilities", "drop"]);
        if !dropped.items().any(|name| name.text() == "ALL") {
            self.demand(dropped, "`capabilities.drop = [\"ALL\"]`");
        }
    }

    fn is_restricted(&self) -> bool {
        *self.level == PodSecurity::Restricted
    }

    fn allows(&self, names: &[(&str, Version)], name: &str) -> bool {
        names.iter().any(|&(known, from)| known == name && self.release >= from)
    }

    fn forbid(&mut self, field: Cursor, what: &str, help: &str) {
        self.report(field, &format!("forbids {what}"), help);
    }

    fn demand(&mut self, field: Cursor, what: &str) {
        let help =
            "pwc sets it in its own pods and containers: keep it, and write it in any container that a patch adds";
        self.report(field, &format!("demands {what}"), help);
    }

    fn report(&mut self, field: Cursor, verdict: &str, help: &str) {
        let level = if self.is_restricted() { "restricted" } else { "baseline" };
        field
            .report(self.sink, codes::POD_SECURITY, format!("Pod Security `{level}` {verdict}"))
            .also(self.level.span, "the cluster's level")
            .help(help);
    }
}

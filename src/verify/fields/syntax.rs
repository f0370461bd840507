//! Syntaxes that only the API server's validation needs.

use std::net::IpAddr;

use crate::base::units::whole_number;
use crate::base::wording::{Help, Invalid, list, quoted, suggest_keyword};
use crate::ir::{HUGE_PAGES_PREFIX, STANDARD_RESOURCES};
use crate::k8s::names::{dns_subdomain, label_key};

fn expect(is_valid: bool, text: &str, what: &str, help: impl Into<Help>) -> Result<(), Invalid> {
    if is_valid { Ok(()) } else { Err(Invalid::new(format!("{} is not {what}", quoted(text)), help)) }
}

pub fn variable_name(name: &str) -> Result<(), Invalid> {
    let is_valid = name.chars().all(|c| matches!(c, ' '..='~') && c != '=');
    expect(is_valid, name, "a valid name for a variable", "use printable ASCII without `=`")
}

pub fn header_name(name: &str) -> Result<(), Invalid> {
    let is_valid = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    expect(is_valid, name, "a valid name for an HTTP header", "use letters, digits and `-`")
}

pub fn failure_rule_name(name: &str) -> Result<(), Invalid> {
    let is_valid = name.len() <= 128
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.ends_with([',', ':'])
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_,:".contains(c));
    let help = "use up to 128 letters, digits and `_`, starting with a letter; hyphens are not allowed";
    expect(is_valid, name, "a valid name for a failure rule", help)
}

pub fn sysctl_name(name: &str) -> Result<(), Invalid> {
    let is_part = |part: &str| {
        !part.is_empty()
            && part.trim_matches(['-', '_']) == part
            && part.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'))
    };
    let is_valid = name.len() <= 253 && name.split(['.', '/']).all(is_part);
    expect(is_valid, name, "a kernel parameter", "write it as in `net.core.somaxconn`")
}

pub fn ip_address(text: &str) -> Result<(), Invalid> {
    expect(text.parse::<IpAddr>().is_ok(), text, "an IP address", "write it as in `10.0.0.1` or `fd00::1`")
}

pub fn external_address(text: &str) -> Result<(), Invalid> {
    ip_address(text)?;
    let is_local = text.parse().is_ok_and(|address: IpAddr| {
        let is_link_local = match address {
            IpAddr::V4(address) => address.is_link_local(),
            IpAddr::V6(address) => address.is_unicast_link_local(),
        };
        is_link_local || address.is_loopback() || address.is_unspecified()
    });
    expect(!is_local, text, "an address that other machines can reach", "give one of a node's own addresses")
}

pub fn cluster_ip(text: &str) -> Result<(), Invalid> {
    if text == "None" { Ok(()) } else { ip_address(text) }
}

pub fn ip_range(text: &str) -> Result<(), Invalid> {
    let (address, bits) = text.trim().split_once('/').unwrap_or_default();
    let most = address.parse::<IpAddr>().map(|address| if address.is_ipv4() { 32 } else { 128 });
    let is_valid = whole_number(bits).zip(most.ok()).is_some_and(|(bits, most)| bits <= most);
    expect(is_valid, text, "a range of addresses", "write it as in `10.0.0.0/8`")
}

/// A host's name, which may end in a dot.
pub fn domain(name: &str) -> Result<(), Invalid> {
    dns_subdomain(name.strip_suffix('.').unwrap_or(name))
}

/// An entry of `dnsConfig.searches`, which may also hold underscores or be a lone dot.
pub fn search_domain(name: &str) -> Result<(), Invalid> {
    let labels = name.split('.').map(|label| label.strip_prefix('_').unwrap_or(label).replace('_', "-"));
    if name == "." || domain(&labels.collect::<Vec<_>>().join(".")).is_ok() { Ok(()) } else { domain(name) }
}

pub fn csi_driver(name: &str) -> Result<(), Invalid> {
    let is_valid = name.len() <= 63 && dns_subdomain(&name.to_ascii_lowercase()).is_ok();
    expect(is_valid, name, "the name of a CSI driver", "write it as in `gcsfuse.csi.storage.gke.io`")
}

/// The controller named by `managedBy`.
pub fn controller(name: &str) -> Result<(), Invalid> {
    let (host, path) = name.split_once('/').unwrap_or_default();
    let is_path =
        !path.is_empty() && path.chars().all(|c| c.is_ascii_alphanumeric() || "/-._~%!$&'()*+,;=:".contains(c));
    let is_valid = name.len() <= 63 && is_path && dns_subdomain(host).is_ok();
    expect(
        is_valid,
        name,
        "the name of a controller",
        "write `DOMAIN/PATH` in at most 63 characters, as in `kueue.x-k8s.io/multikueue`",
    )
}

pub fn without_parent_steps(path: &str) -> Result<(), Invalid> {
    expect(
        !path.split('/').any(|step| step == ".."),
        path,
        "allowed as a path, since it has `..`",
        "name the folder directly",
    )
}

pub fn absolute_path(path: &str) -> Result<(), Invalid> {
    expect(path.starts_with('/'), path, "an absolute path", "start it with `/`")
}

/// A path inside a volume.
pub fn inner_path(path: &str) -> Result<(), Invalid> {
    expect(!path.starts_with('/'), path, "a path inside the volume", "leave out the leading `/`")?;
    without_parent_steps(path)
}

/// A file that the kubelet writes into a volume, where names that start with `..` are its own.
pub fn projected_path(path: &str) -> Result<(), Invalid> {
    inner_path(path)?;
    expect(!path.starts_with(".."), path, "allowed as a file's name", "do not start it with `..`")
}

/// A `fieldPath` in a variable.
pub fn variable_field(path: &str) -> Result<(), Invalid> {
    let fields = [
        "metadata.name",
        "metadata.namespace",
        "metadata.uid",
        "spec.nodeName",
        "spec.serviceAccountName",
        "status.hostIP",
        "status.hostIPs",
        "status.podIP",
        "status.podIPs",
    ];
    // An old spelling of `spec.nodeName`, which the server still converts.
    if path == "spec.host" { Ok(()) } else { pod_field(path, &fields) }
}

/// A `fieldPath` in a volume.
pub fn volume_field(path: &str) -> Result<(), Invalid> {
    pod_field(path, &["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"])
}

fn pod_field(path: &str, fields: &[&str]) -> Result<(), Invalid> {
    match path.strip_suffix("']").and_then(|path| path.split_once("['")) {
        Some(("metadata.labels", key)) => label_key(key),
        Some(("metadata.annotations", key)) => label_key(&key.to_ascii_lowercase()),
        _ if fields.contains(&path) => Ok(()),
        _ => {
            let keyed = ["metadata.labels['KEY']", "metadata.annotations['KEY']"];
            let help = suggest_keyword(path, fields.iter().copied())
                .unwrap_or_else(|| format!("use {}", list(fields.iter().chain(&keyed), "or")).into());
            expect(false, path, "a field that a pod can read about itself", help)
        }
    }
}

/// The `resource` of a `resourceFieldRef`.
pub fn resource_field(path: &str) -> Result<(), Invalid> {
    let (side, resource) = path.split_once('.').unwrap_or_default();
    let is_valid = matches!(side, "limits" | "requests")
        && (STANDARD_RESOURCES.contains(&resource) || resource.starts_with(HUGE_PAGES_PREFIX));
    let help = "use `limits.` or `requests.`, then `cpu`, `memory`, `ephemeral-storage` or `hugepages-SIZE`";
    expect(is_valid, path, "a resource that a container can read about itself", help)
}

/// A name that becomes one step of a URL.
pub fn path_segment(name: &str) -> Result<(), Invalid> {
    let is_valid = !matches!(name, "." | "..") && !name.contains(['/', '%']);
    expect(is_valid, name, "a valid name", "it cannot hold `/` or `%`; in a metric's name, adapters write `|` for `/`")
}

/// `USER` or `DOMAIN\USER`.
pub fn windows_user(name: &str) -> Result<(), Invalid> {
    let user = name.split_once('\\').map_or(name, |(_, user)| user);
    let is_valid = !user.trim_matches(['.', ' ']).is_empty()
        && user.len() <= 104
        && !user.contains(|c: char| c.is_control() || "\"/\\:;|=,+*?<>@[]".contains(c));
    expect(is_valid, name, "a Windows user", "write `USER` or `DOMAIN\\USER`")
}

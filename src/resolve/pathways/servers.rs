//! What the Pathways containers have to agree on: images, ports, addresses and flags.

use super::rules::warn_of_no_effect;
use crate::base::diagnostic::codes;
use crate::base::source::{At, Span};
use crate::base::wording::quoted;
use crate::ir::choices::{PathwaysMode, Target};
use crate::ir::{
    Container, HEAD_JOB, Hosts, MANAGER_PORT, PATHWAYS_REPOSITORY, PROXY_IMAGE, PROXY_PORT, SERVER_IMAGE, SliceIds,
    VariableValue, WORKER_PORT, head_host,
};
use crate::k8s::labels::jobset;
use crate::k8s::names;
use crate::k8s::view::image_version;
use crate::resolve::context::SpecContext;
use crate::resolve::usage::KeyPath;
use crate::resolve::{is_xla_name, location, rendezvous};
use crate::spec::{ComponentKeys, PathwaysKeys};

const VERSION_KEY: &[&str] = &["pathways", "version"];

pub struct Servers<'a> {
    pub keys: &'a PathwaysKeys,
    /// The `[pathways]` key, which is why these containers exist.
    pub cause: Span,
    pub mode: PathwaysMode,
    pub target: Target,
    pub hosts: &'a [Hosts],
    pub slice_ids: SliceIds,
    is_multi_head: bool,
    pub scratch: At<String>,
    pub server_image: At<String>,
    pub proxy_image: At<String>,
    pub proxy_port: At<u32>,
    pub manager_port: At<u32>,
    pub worker_port: At<u32>,
    /// `host:port`, which may refer to `PATHWAYS_HEAD`.
    pub manager_address: At<String>,
    pub proxy_flags: Vec<At<String>>,
    pub worker_flags: Vec<At<String>>,
}

impl<'a> Servers<'a> {
    pub fn new(
        keys: &'a At<Box<PathwaysKeys>>,
        mode: PathwaysMode,
        hosts: &'a [Hosts],
        replicas: u32,
        slice_ids: SliceIds,
        cx: &mut SpecContext<'_>,
    ) -> Self {
        let (cause, table) = (keys.key, At::new("`[pathways]`", keys.key));
        let scratch = cx.require(&keys.scratch, &table, "scratch = \"gs://BUCKET/DIR\"");
        if let Some(scratch) = &scratch {
            location::check_url(scratch, cx.sink);
        }
        let manager_port = port(&keys.rm, At::new(MANAGER_PORT, cause), cx);
        let manager_address = match mode {
            PathwaysMode::Client => {
                cx.require(&keys.service, &table, "service = \"NAME\"").map(|name| shared_service(&name, cx))
            }
            _ => Some(manager_port.with(format!("$(PATHWAYS_HEAD):{manager_port}"))),
        };
        check_version(keys, cx);
        let (proxy_flags, worker_flags) = sort_flags(keys, mode, cx);
        Self {
            scratch: scratch.unwrap_or_default(),
            server_image: image(&keys.server_image, SERVER_IMAGE, mode != PathwaysMode::Client, keys, cx),
            proxy_image: image(&keys.proxy_image, PROXY_IMAGE, mode != PathwaysMode::Shared, keys, cx),
            proxy_port: port(&keys.proxy, At::new(PROXY_PORT, cause), cx),
            worker_port: port(&keys.worker, At::new(WORKER_PORT, cause), cx),
            manager_address: manager_address.unwrap_or_default(),
            is_multi_head: replicas > 1,
            target: cx.target,
            keys,
            cause,
            mode,
            hosts,
            slice_ids,
            manager_port,
            proxy_flags,
            worker_flags,
        }
    }

    /// Defines `PATHWAYS_HEAD`, the address of the head of this container's own cluster.
    pub fn define_head(&self, container: &mut Container) {
        let address = match self.target {
            Target::Lws => VariableValue::text(rendezvous::LEADER_ADDRESS),
            Target::JobSet if self.is_multi_head => {
                container.define("PWC_REPLICA", VariableValue::label(jobset::JOB_INDEX), self.cause).needed_by =
                    Some("Pathways");
                rendezvous::job_address(container, HEAD_JOB, "$(PWC_REPLICA)", self.cause)
            }
            Target::JobSet => rendezvous::job_address(container, HEAD_JOB, "0", self.cause),
        };
        container.define("PATHWAYS_HEAD", address, self.cause).needed_by = Some("Pathways");
    }

    /// The instance type of each slice, in the order of their ids.
    pub fn instances(&self) -> Vec<String> {
        let each = self.hosts.iter().flat_map(|hosts| {
            let derived = hosts.hardware.slice().map(|slice| slice.pathways_type());
            let instance = self.keys.instance_type.as_ref().map(|instance| instance.value.clone()).or(derived);
            std::iter::repeat_n(instance.unwrap_or_default(), hosts.slices() as usize)
        });
        each.collect()
    }
}

/// A server's port, which follows a `--server_port` of the user's so that its peers still find it.
fn port(keys: &Option<At<ComponentKeys>>, default: At<u32>, cx: &mut SpecContext<'_>) -> At<u32> {
    let mut args = keys.iter().flat_map(|keys| &keys.args);
    let Some(flag) = args.find(|arg| arg.0.split('=').next() == Some("--server_port")) else {
        return default;
    };
    let value = flag.0.split_once('=').map(|(_, value)| value).or(args.next().map(|next| next.0.as_str()));
    match value.and_then(|value| value.parse::<u16>().ok()).filter(|&port| port > 0) {
        Some(port) => flag.with(port.into()),
        None => {
            cx.sink
                .report(codes::INVALID_VALUE, flag.span, "`--server_port` needs a number from 1 to 65535")
                .help("pwc passes that port on to the other containers, so it has to be written out");
            default
        }
    }
}

fn shared_service(name: &At<String>, cx: &mut SpecContext<'_>) -> At<String> {
    let (host, port) = name.split_once(':').map_or((name.as_str(), None), |(host, port)| (host, Some(port)));
    let is_address = port.is_some() || host.contains('.');
    let check = if is_address { names::dns_subdomain } else { names::dns_1035_label };
    if let Err(invalid) = check(host) {
        cx.sink.invalid(codes::INVALID_VALUE, name.span, invalid);
    } else if port.is_some_and(|port| port.parse::<u16>().is_err()) {
        cx.sink
            .report(codes::INVALID_VALUE, name.span, "this address has no valid port")
            .help(format!("write a name, or `HOST:{MANAGER_PORT}`"));
    }
    name.with(match (is_address, port) {
        (true, Some(_)) => name.value.clone(),
        (true, None) => format!("{host}:{MANAGER_PORT}"),
        (false, _) => format!("{}:{MANAGER_PORT}", head_host(host)),
    })
}

fn check_version(keys: &PathwaysKeys, cx: &mut SpecContext<'_>) {
    let Some(version) = &keys.version else { return };
    let is_tag = version.len() <= 128
        && version.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && version.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    if !is_tag {
        cx.sink
            .report(codes::INVALID_VALUE, version.span, format!("{} is not an image tag", quoted(version)))
            .help("write the tag for your JAX version, such as `jax-0.12.0`");
    }
    cx.usage
        .unless_used(
            KeyPath::new(VERSION_KEY),
            codes::UNUSED_PATHWAYS_VERSION,
            version.key,
            "`version` has no effect, since the images name their own",
        )
        .help("delete it, or take the tags off the images");
}

fn image(
    written: &Option<At<String>>,
    name: &str,
    is_used: bool,
    keys: &At<Box<PathwaysKeys>>,
    cx: &mut SpecContext<'_>,
) -> At<String> {
    let mut image = written.clone().unwrap_or_else(|| At::new(format!("{PATHWAYS_REPOSITORY}/{name}"), keys.key));
    if !is_used {
        return image;
    }
    if image_version(&image).is_none() {
        cx.usage.mark_used(KeyPath::new(VERSION_KEY));
        image.value = format!("{image}:{}", keys.version.as_ref().map_or("latest", |version| version));
        if let (Some(version), None) = (&keys.version, written) {
            image.span = version.span;
        }
    }
    image
}

/// The flags of `xla_flags` for the proxy, which compiles, and for the workers, which run.
fn sort_flags(keys: &PathwaysKeys, mode: PathwaysMode, cx: &mut SpecContext<'_>) -> (Vec<At<String>>, Vec<At<String>>) {
    let (mut proxy, mut worker) = (Vec::new(), Vec::new());
    let general = cx.spec.role.xla_flags.iter().filter(|(name, _)| !keys.xla_flags.contains_key(*name));
    for (name, value) in general.chain(keys.xla_flags.iter()) {
        let is_word = is_xla_name(name);
        let (flags, lacking) = match name.split('_').next() {
            Some("xla") if is_word => (&mut proxy, PathwaysMode::Shared),
            Some("megascale" | "tpu") if is_word => (&mut worker, PathwaysMode::Client),
            _ => {
                let plain = name.trim_start_matches('-').replace('-', "_");
                let help = if plain == **name {
                    "names here start with `xla_`, `megascale_` or `tpu_`; other flags go in a component's `args`"
                        .to_owned()
                } else {
                    format!("write it without dashes: {}", quoted(&plain))
                };
                cx.sink
                    .report(
                        codes::INVALID_VALUE,
                        name.span,
                        format!("no Pathways component is known to read {}", quoted(name)),
                    )
                    .help(help);
                continue;
            }
        };
        if mode == lacking {
            let place = "in this mode, which lacks the component that reads it";
            let help = "`xla_*` flags go in the client's spec, and others in the service's";
            warn_of_no_effect(name, Some(name.span), place, help, cx);
        }
        flags.push(value.with(format!("--{name}={}", value.0)));
    }
    (proxy, worker)
}

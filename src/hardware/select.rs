//! From the hardware keys of a spec to an entry in the catalogue.

use super::tpu::{self, EIGHT_CHIPS, FAMILIES};
use super::{AwsMachine, CpuMachine, GpuMachine, Hardware, Slice, TpuFamily, gpu, suggest};
use crate::base::units::{Topology, whole_number};
use crate::base::wording::{Help, did_you_mean, list, quoted};

#[derive(Clone, Debug, PartialEq)]
pub struct Selected {
    pub hardware: Hardware,
    /// The count in a name such as `n2-standard-32-4`.
    pub nodes: Option<u32>,
}

/// The hardware key that a refusal points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    Accelerator,
    Topology,
    ChipsPerHost,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// Always a key that was given.
    pub blame: Blame,
    /// The key that it conflicts with.
    pub also: Option<Blame>,
    pub unknown_name: bool,
    pub message: String,
    pub help: Box<Help>,
}

pub fn select(accelerator: &str, topology: Option<Topology>, chips_per_host: Option<u32>) -> Result<Selected, Refusal> {
    let lower = accelerator.trim().to_ascii_lowercase();
    if let Some(named) = TpuName::parse(&lower) {
        let slice = named?.slice(&lower, topology, chips_per_host)?;
        return Ok(Selected { hardware: Hardware::Tpu(slice), nodes: None });
    }
    let selected = machine(&lower, chips_per_host).ok_or_else(|| unknown(accelerator, &lower))?;
    let has = selected.hardware.chips_per_host();
    match (selected.hardware, chips_per_host) {
        _ if topology.is_some() => Err(conflict(
            Blame::Topology,
            format!("`topology` is the shape of a TPU slice, and `{lower}` is not a TPU"),
            "remove `topology`; `nodes` sets the number of hosts",
        )),
        (Hardware::AnyGpu { gpus: 0 }, given) => Err(refusal(
            if given.is_some() { Blame::ChipsPerHost } else { Blame::Accelerator },
            "`gpu` needs the number of GPUs on each host",
            "set `chips_per_host = 8`, or name a machine such as `a3-megagpu-8g`",
        )),
        (_, Some(_)) if has == 0 => Err(conflict(
            Blame::ChipsPerHost,
            format!("`chips_per_host` counts TPU chips or GPUs, and `{lower}` has none"),
            "remove it, or set `accelerator`; `resources.cpu` asks for CPUs",
        )),
        (Hardware::Gpu(machine), Some(wanted)) if wanted != has => {
            let other = gpu::MACHINES.iter().find(|m| m.label == machine.label && m.gpus == wanted);
            let help = other.map_or("remove `chips_per_host`".into(), |other| {
                format!("`{}` has {wanted} of the same kind", other.machine_type)
            });
            Err(conflict(Blame::ChipsPerHost, format!("the GPU count of `{lower}` is {has}, not {wanted}"), help))
        }
        (Hardware::Aws(_), Some(wanted)) if wanted != has => Err(conflict(
            Blame::ChipsPerHost,
            format!("`{lower}` has {has} chips, not {wanted}"),
            "remove `chips_per_host`",
        )),
        _ => Ok(selected),
    }
}

/// Hardware other than TPUs.
fn machine(name: &str, chips_per_host: Option<u32>) -> Option<Selected> {
    let single = |hardware| Some(Selected { hardware, nodes: None });
    match name {
        "cpu" => return single(Hardware::AnyCpu),
        "gpu" => return single(Hardware::AnyGpu { gpus: chips_per_host.unwrap_or(0) }),
        _ => {}
    }
    let axlearn = name.strip_prefix("gpu-");
    if let Some(machine) = GpuMachine::named(axlearn.unwrap_or(name)) {
        return single(Hardware::Gpu(machine));
    }
    if let Some(machine) = AwsMachine::named(name) {
        return single(Hardware::Aws(machine));
    }
    if let Some(machine) = CpuMachine::named(name) {
        return single(Hardware::Cpu(machine));
    }
    // xpk appends the nodes to a CPU machine type, and AXLearn the GPUs of all nodes to a GPU one.
    let (stem, count) = axlearn.unwrap_or(name).rsplit_once('-')?;
    let count = whole_number(count).filter(|count| *count > 0)?;
    if axlearn.is_none() {
        return Some(Selected { hardware: Hardware::Cpu(CpuMachine::named(stem)?), nodes: Some(count) });
    }
    let machine = GpuMachine::named(stem).filter(|machine| count.is_multiple_of(machine.gpus))?;
    Some(Selected { hardware: Hardware::Gpu(machine), nodes: Some(count / machine.gpus) })
}

/// What a TPU's name settles.
struct TpuName {
    family: &'static TpuFamily,
    topology: Option<Topology>,
    /// Whether the topology is only the usual one for a core count.
    by_cores: bool,
    chips_per_host: Option<u32>,
}

impl TpuName {
    /// `None` if the name is of no TPU family.
    fn parse(name: &str) -> Option<Result<Self, Refusal>> {
        let bare = |family| Self { family, topology: None, by_cores: false, chips_per_host: None };
        if let Some(family) = TpuFamily::labelled(name) {
            return Some(Ok(bare(family)));
        }
        if let Some((stem, size)) = name.rsplit_once('-')
            && let Some(family) = FAMILIES.iter().find(|family| family.machine == stem)
        {
            let chips = whole_number(size.strip_suffix('t')?)?;
            let mut shapes = family.topologies().filter(|shape| tpu::host_sizes(*shape).contains(&chips));
            // Hosts of one or eight chips come in one shape only.
            let first = shapes.next()?;
            let topology = if chips == 4 { None } else { Some(first) };
            return Some(Ok(Self { topology, chips_per_host: Some(chips), ..bare(family) }));
        }
        let short = name.strip_prefix("tpu-").unwrap_or(name);
        let (stem, size) = short.split_once(['-', ':']).map_or((short, None), |(stem, size)| (stem, Some(size)));
        // Pathways marks the 8-chip host with `1t`, and AXLearn with `-1`.
        let one_host = stem.ends_with("e1t") || size == Some("8-1");
        let stem = if one_host { stem.strip_suffix("1t").unwrap_or(stem) } else { stem };
        let family = FAMILIES.iter().find(|family| family.name == stem || family.aliases.contains(&stem))?;
        if one_host {
            let named = Self { topology: Some(EIGHT_CHIPS), chips_per_host: Some(8), ..bare(family) };
            return (family.has(EIGHT_CHIPS) && matches!(size, None | Some("8-1" | "2x4"))).then_some(Ok(named));
        }
        let Some(size) = size else {
            return Some(Ok(bare(family)));
        };
        let (topology, by_cores) = match whole_number(size) {
            Some(cores) => (family.with_cores(cores).ok_or_else(|| no_such_size(family, cores)), true),
            None => (existing(family, size.parse().ok()?, Blame::Accelerator), false),
        };
        Some(topology.map(|topology| Self { topology: Some(topology), by_cores, ..bare(family) }))
    }

    fn slice(&self, name: &str, topology: Option<Topology>, chips_per_host: Option<u32>) -> Result<Slice, Refusal> {
        let family = self.family;
        let given = topology.map(|topology| existing(family, topology, Blame::Topology)).transpose()?;
        let topology = match (self.topology, given) {
            // A core count leaves the shape open: `v5p-512` may be `4x4x16` as well as `4x8x8`.
            (Some(named), Some(given)) if self.by_cores && named.chips() == given.chips() => given,
            (Some(named), Some(given)) if named != given => {
                return Err(conflict(
                    Blame::Topology,
                    format!("`{name}` is a {named} slice, but `topology` is {given}"),
                    format!("remove `topology`, or write `accelerator = \"{}\"`", family.name),
                ));
            }
            (_, Some(topology)) | (Some(topology), _) => topology,
            (None, None) => {
                let message = format!("`{name}` needs a `topology`");
                return Err(refusal(Blame::Accelerator, message, family.shapes_in_words()));
            }
        };
        if let (Some(named), Some(given)) = (self.chips_per_host, chips_per_host)
            && named != given
        {
            let message = format!("`{name}` has {named}-chip hosts, but `chips_per_host` is {given}");
            return Err(conflict(Blame::ChipsPerHost, message, "remove `chips_per_host`"));
        }
        let sizes = tpu::host_sizes(topology);
        let chips = chips_per_host.or(self.chips_per_host).or(sizes.first().copied()).unwrap_or(4);
        family.slice(topology, chips).ok_or_else(|| {
            let message = format!("{} {topology} does not come on {chips}-chip hosts", family.name);
            match chips_per_host {
                Some(_) => Refusal {
                    also: Some(if given.is_some() { Blame::Topology } else { Blame::Accelerator }),
                    ..refusal(Blame::ChipsPerHost, message, format!("use {}, or leave it out", list(sizes, "or")))
                },
                None => conflict(Blame::Topology, message, format!("write `accelerator = \"{}\"`", family.name)),
            }
        })
    }
}

fn existing(family: &TpuFamily, topology: Topology, blame: Blame) -> Result<Topology, Refusal> {
    if family.has(topology) {
        return Ok(topology);
    }
    let near = family.shapes_near(topology, |_| true);
    let mut help = family.shapes_in_words();
    if !near.is_empty() {
        help = format!("try {}; {help}", list(near, "or"));
    }
    Err(refusal(blame, format!("{} has no {topology} topology", family.name), help))
}

fn no_such_size(family: &TpuFamily, cores: u32) -> Refusal {
    let sizes = || family.topologies().map(|topology| family.cores(topology));
    let below = sizes().filter(|size| *size < cores.into()).max();
    let above = sizes().find(|size| *size > cores.into());
    let names = below.into_iter().chain(above).map(|size| format!("{}-{size}", family.name));
    let unit = if family.cores_per_chip == 1 { "chips" } else { "cores (two to a chip)" };
    let message = format!("{} has no slice of {cores} {unit}", family.name);
    Refusal { unknown_name: true, ..refusal(Blame::Accelerator, message, format!("try {}", list(names, "or"))) }
}

fn unknown(written: &str, name: &str) -> Refusal {
    let is_tpu = |name: &str| matches!(TpuName::parse(name), Some(Ok(_)));
    let help = if let Some(help) = CpuMachine::custom_help(name).or_else(|| AwsMachine::unlisted_help(name)) {
        Help::from(help)
    } else if let Some(names) = suggest::likely_names(name, is_tpu) {
        did_you_mean(written, &names)
    } else {
        "name a TPU such as `v6e-16`, a machine type such as `a3-megagpu-8g`, `gpu` or `cpu`; `pwc accelerators` lists them all".into()
    };
    let message = format!("unknown accelerator {}", quoted(written));
    Refusal { unknown_name: true, ..refusal(Blame::Accelerator, message, help) }
}

fn refusal(blame: Blame, message: impl Into<String>, help: impl Into<Help>) -> Refusal {
    Refusal { blame, also: None, unknown_name: false, message: message.into(), help: Box::new(help.into()) }
}

/// A key that is at odds with `accelerator`.
fn conflict(blame: Blame, message: String, help: impl Into<Help>) -> Refusal {
    Refusal { also: Some(Blame::Accelerator), ..refusal(blame, message, help) }
}

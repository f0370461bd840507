//! TPU families, and the rules that give their slice shapes.

use std::fmt;

use super::Host;
use crate::base::units::Topology;
use crate::base::wording::{Invalid, list};

/// The block that large three-dimensional slices are built from.
pub const CUBE: Topology = Topology::solid(4, 4, 4);

#[derive(Debug, PartialEq)]
pub struct TpuFamily {
    pub name: &'static str,
    /// The value of the nodes' accelerator label.
    pub label: &'static str,
    /// What other tools call it.
    pub(super) aliases: &'static [&'static str],
    /// The machine type, less its `-4t`.
    pub(super) machine: &'static str,
    pathways: &'static str,
    /// Names such as `v5p-128` count cores.
    pub(super) cores_per_chip: u32,
    /// Shapes that follow no rule, smallest first.
    listed: &'static [Topology],
    cubes: Option<Cubes>,
    /// Machine sizes by chips per host.
    hosts: &'static [(u32, Host)],
    features: &'static [Feature],
}

/// What only some families can do, or need.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Feature {
    /// GKE creates a slice of several hosts only under a Compute Engine workload policy.
    PlacementPolicy,
    /// Two containers can each take half of a 4-chip host.
    SplitHosts,
    SubSlices,
    SuperSlices,
    /// GKE lends none of its nodes as flex capacity.
    NoFlex,
}

impl Feature {
    /// The families that have it, for messages.
    fn families(self) -> String {
        let families = FAMILIES.iter().filter(|family| family.features.contains(&self));
        Vec::from_iter(families.map(|family| family.name)).join(" or ")
    }
}

/// The shapes of a family that are whole cubes.
#[derive(Debug, PartialEq)]
struct Cubes {
    most: u32,
    /// Whether the axes must be in ascending order.
    ascending: bool,
    /// Several shapes can have one core count. Up to this many cubes, and at the counts in `compact_at`, a name such as
    /// `v5p-512` means the most compact of them. Otherwise it means the first in numeric order, as it does in xpk.
    compact_up_to: u32,
    compact_at: &'static [u32],
}

const LONGEST_AXIS: u32 = 256;
const SMALLEST_SUB_SLICE: Topology = Topology::flat(2, 4);
/// The one shape that comes both as two hosts of four chips and as one of eight.
pub(super) const EIGHT_CHIPS: Topology = Topology::flat(2, 4);

const FLAT: &[Topology] = &[
    Topology::flat(1, 1),
    Topology::flat(2, 2),
    Topology::flat(2, 4),
    Topology::flat(4, 4),
    Topology::flat(4, 8),
    Topology::flat(8, 8),
    Topology::flat(8, 16),
    Topology::flat(16, 16),
];
const PART_CUBES: &[Topology] = &[
    Topology::solid(1, 1, 1),
    Topology::solid(2, 2, 1),
    Topology::solid(2, 2, 2),
    Topology::solid(2, 2, 4),
    Topology::solid(2, 4, 4),
];
const WHOLE_HOST_PART_CUBES: &[Topology] = PART_CUBES.split_at(1).1;

pub(super) static FAMILIES: [TpuFamily; 6] = [
    TpuFamily {
        name: "v4",
        label: "tpu-v4-podslice",
        aliases: &["tpuv4"],
        machine: "ct4p-hightpu",
        pathways: "tpuv4",
        cores_per_chip: 2,
        listed: WHOLE_HOST_PART_CUBES,
        cubes: Some(Cubes { most: 64, ascending: false, compact_up_to: 0, compact_at: &[4, 8, 12, 16, 32] }),
        hosts: &[(4, Host::new(240, 407))],
        features: &[Feature::NoFlex],
    },
    TpuFamily {
        name: "v5e",
        label: "tpu-v5-lite-podslice",
        aliases: &["v5litepod", "tpuv5e"],
        machine: "ct5lp-hightpu",
        pathways: "tpuv5e",
        cores_per_chip: 1,
        listed: FLAT,
        cubes: None,
        hosts: &[(1, Host::new(24, 48)), (4, Host::new(112, 192)), (8, Host::new(224, 384))],
        features: &[],
    },
    TpuFamily {
        name: "v5p",
        label: "tpu-v5p-slice",
        aliases: &["tpuv5", "tpuv5p"],
        machine: "ct5p-hightpu",
        pathways: "tpuv5",
        cores_per_chip: 2,
        listed: WHOLE_HOST_PART_CUBES,
        cubes: Some(Cubes { most: 140, ascending: true, compact_up_to: 96, compact_at: &[108, 140] }),
        hosts: &[(4, Host::new(208, 448))],
        features: &[],
    },
    TpuFamily {
        name: "v6e",
        label: "tpu-v6e-slice",
        aliases: &["tpuv6e", "trillium"],
        machine: "ct6e-standard",
        pathways: "tpuv6e",
        cores_per_chip: 1,
        listed: FLAT,
        cubes: None,
        hosts: &[(1, Host::new(44, 176)), (4, Host::new(180, 720)), (8, Host::new(360, 1440))],
        features: &[Feature::SubSlices],
    },
    TpuFamily {
        name: "tpu7",
        label: "tpu7",
        aliases: &[],
        machine: "tpu7-standard",
        pathways: "tpu7",
        cores_per_chip: 2,
        listed: PART_CUBES,
        cubes: Some(Cubes { most: 4, ascending: true, compact_up_to: 4, compact_at: &[] }),
        hosts: &[(1, Host::new(56, 240)), (4, Host::new(224, 960))],
        features: &[Feature::PlacementPolicy, Feature::SplitHosts],
    },
    TpuFamily {
        name: "tpu7x",
        label: "tpu7x",
        aliases: &["7x", "v7x", "ironwood"],
        machine: "tpu7x-standard",
        pathways: "tpu7x",
        cores_per_chip: 2,
        listed: PART_CUBES,
        cubes: Some(Cubes { most: 144, ascending: true, compact_up_to: 96, compact_at: &[108, 128, 140, 144] }),
        hosts: &[(1, Host::new(56, 240)), (4, Host::new(224, 960))],
        features: &[Feature::PlacementPolicy, Feature::SplitHosts, Feature::SubSlices, Feature::SuperSlices],
    },
];

impl TpuFamily {
    /// The family whose nodes carry this accelerator label.
    pub fn labelled(label: &str) -> Option<&'static Self> {
        FAMILIES.iter().find(|family| family.label == label)
    }

    /// The slice of that shape on hosts of that size, if it exists.
    pub fn slice(&'static self, topology: Topology, chips_per_host: u32) -> Option<Slice> {
        (self.has(topology) && host_sizes(topology).contains(&chips_per_host)).then_some(Slice {
            family: self,
            topology,
            chips_per_host,
        })
    }

    pub(super) fn has(&self, topology: Topology) -> bool {
        let is_cubes = |cubes: &Cubes| {
            let axes = topology.axes();
            axes.len() == 3
                && axes.iter().all(|axis| axis.is_multiple_of(4) && *axis <= LONGEST_AXIS)
                && topology.chips() <= u64::from(cubes.most) * CUBE.chips()
                && (!cubes.ascending || axes.is_sorted())
        };
        self.listed.contains(&topology) || self.cubes.as_ref().is_some_and(is_cubes)
    }

    /// Every shape, by size and then in numeric order.
    pub(super) fn topologies(&self) -> impl Iterator<Item = Topology> {
        let most = self.cubes.as_ref().map_or(0, |cubes| cubes.most);
        self.listed.iter().copied().chain((1..=most).flat_map(|count| self.of_cubes(count)))
    }

    fn of_cubes(&self, count: u32) -> impl Iterator<Item = Topology> {
        let divisors = |n: u32| (1..=n.min(LONGEST_AXIS / 4)).filter(move |d| n.is_multiple_of(*d));
        divisors(count)
            .flat_map(move |x| divisors(count / x).map(move |y| (x, y, count / x / y)))
            .map(|(x, y, z)| Topology::solid(4 * x, 4 * y, 4 * z))
            .filter(|topology| self.has(*topology))
    }

    /// The shape that a name such as `v5p-128` stands for.
    pub(super) fn with_cores(&self, cores: u32) -> Option<Topology> {
        let matches = |topology: &Topology| self.cores(*topology) == u64::from(cores);
        self.listed.iter().copied().find(matches).or_else(|| {
            let count = cores / self.cores_per_chip / 64;
            let cubes = self.cubes.as_ref().filter(|cubes| count <= cubes.most)?;
            let mut shapes = self.of_cubes(count).filter(matches);
            if count <= cubes.compact_up_to || cubes.compact_at.contains(&count) {
                shapes.min_by_key(|shape| shape.axes().iter().sum::<u32>())
            } else {
                shapes.next()
            }
        })
    }

    pub(super) fn cores(&self, topology: Topology) -> u64 {
        topology.chips().saturating_mul(self.cores_per_chip.into())
    }

    /// Which shapes exist, in a sentence.
    pub(super) fn shapes_in_words(&self) -> String {
        let Some(cubes) = &self.cubes else {
            return format!("{} comes as {}", self.name, list(self.listed, "or"));
        };
        format!(
            "{} comes as {}, or with three {}axes that are multiples of 4, up to {} chips",
            self.name,
            list(self.listed, "or"),
            if cubes.ascending { "ascending " } else { "" },
            cubes.most * 64,
        )
    }

    /// The valid shapes most like `typed`, if there are too many to list them all.
    pub(super) fn shapes_near(&self, typed: Topology, keep: impl Fn(&Topology) -> bool) -> Vec<Topology> {
        if self.cubes.is_none() {
            return Vec::new();
        }
        let mut wanted = typed.axes().to_vec();
        wanted.sort_unstable();
        let mut shapes: Vec<Topology> = self.topologies().filter(keep).collect();
        shapes.sort_by_key(|shape| {
            let gaps = shape.axes().iter().zip(&wanted).map(|(a, b)| u64::from(a.abs_diff(*b)));
            (shape.chips().abs_diff(typed.chips()), gaps.sum::<u64>())
        });
        shapes.truncate(3);
        shapes
    }
}

/// The chips per host that a shape comes with, the usual first.
pub(super) fn host_sizes(topology: Topology) -> &'static [u32] {
    match topology {
        EIGHT_CHIPS => &[4, 8],
        _ if topology.chips() == 1 => &[1],
        _ => &[4],
    }
}

/// TPU hosts that are wired together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slice {
    pub family: &'static TpuFamily,
    pub topology: Topology,
    pub chips_per_host: u32,
}

impl Slice {
    pub fn hosts(&self) -> u32 {
        let hosts = self.topology.chips().div_ceil(self.chips_per_host.max(1).into());
        u32::try_from(hosts).unwrap_or(u32::MAX)
    }

    /// The shortest `accelerator` that gives this shape: `v6e-16`, or `v5p-4x4x16` where the core
    /// count stands for another.
    pub fn name(&self) -> String {
        let cores = u32::try_from(self.family.cores(self.topology)).unwrap_or(0);
        if self.family.with_cores(cores) == Some(self.topology) {
            format!("{}-{cores}", self.family.name)
        } else {
            format!("{}-{}", self.family.name, self.topology)
        }
    }

    pub fn machine_type(&self) -> String {
        format!("{}-{}t", self.family.machine, self.chips_per_host)
    }

    /// The resource manager's `--instance_type`.
    pub fn pathways_type(&self) -> String {
        let variant = if self.chips_per_host == 8 { "1t" } else { "" };
        format!("{}{variant}:{}", self.family.pathways, self.topology)
    }

    pub(super) fn has_flex(&self) -> bool {
        !self.has(Feature::NoFlex)
    }

    /// Whether two containers can each take half a host.
    pub fn can_split_host(&self) -> bool {
        self.has(Feature::SplitHosts) && self.chips_per_host == 4
    }

    /// Whether this can be, or be cut into, a sub-slice.
    pub fn check_sub_slice(&self) -> Result<(), Invalid> {
        if self.has(Feature::SubSlices) && self.chips_per_host == 4 && self.sub_slices().next().is_some() {
            return Ok(());
        }
        Err(Invalid::new(
            format!("sub-slicing does not work on {self}"),
            format!(
                "it takes {} on 4-chip hosts, from {SMALLEST_SUB_SLICE} or 2x2x1 up",
                Feature::SubSlices.families()
            ),
        ))
    }

    /// The sub-slices that can be cut from this, from the largest down.
    pub fn sub_slices(&self) -> impl Iterator<Item = Topology> + use<> {
        let whole = self.topology;
        let flat = FLAT.iter().filter(|shape| SMALLEST_SUB_SLICE.fits_in(**shape));
        let shapes = flat.chain(WHOLE_HOST_PART_CUBES).rev().copied();
        shapes.filter(move |shape| shape.axes().len() == whole.axes().len() && shape.fits_in(whole))
    }

    /// Whether this can be put together from cubes.
    pub fn check_super_slice(&self) -> Result<(), Invalid> {
        if !self.has(Feature::SuperSlices) {
            let message = format!("super-slicing does not work on {}", self.family.name);
            return Err(Invalid::new(
                message,
                format!("it takes {}, in whole 4x4x4 cubes", Feature::SuperSlices.families()),
            ));
        }
        if CUBE.fits_in(self.topology) {
            return Ok(());
        }
        let nearest = self.family.shapes_near(self.topology, |shape| CUBE.fits_in(*shape));
        Err(Invalid::new(
            format!("a super-slice is made of whole 4x4x4 cubes, and {} is not", self.topology),
            format!("make every axis a multiple of 4, as in {}", list(nearest, "or")),
        ))
    }

    pub(super) fn host(&self) -> Option<Host> {
        let mut sizes = self.family.hosts.iter();
        sizes.find(|(chips, _)| *chips == self.chips_per_host).map(|(_, host)| *host)
    }

    pub(super) fn needs_placement_policy(&self) -> bool {
        self.has(Feature::PlacementPolicy) && self.hosts() > 1
    }

    fn has(&self, feature: Feature) -> bool {
        self.family.features.contains(&feature)
    }
}

impl fmt::Display for Slice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variant = if self.chips_per_host == 8 { " (one 8-chip host)" } else { "" };
        write!(f, "{} {}{variant}", self.family.name, self.topology)
    }
}

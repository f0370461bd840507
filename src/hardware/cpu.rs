//! Compute Engine's machine types without accelerators: `SERIES-CLASS-CPUS`.

use std::fmt;

use super::Host;
use crate::units::{Quantity, whole_number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CpuMachine {
    series: &'static Series,
    class: &'static Class,
    cpus: u32,
    /// A variant with local disks or without a hypervisor, or nothing.
    suffix: &'static str,
}

#[derive(Debug, PartialEq)]
struct Series {
    name: &'static str,
    /// Every vCPU count in the series. Not each class comes in all of them.
    sizes: &'static [u32],
    classes: &'static [Class],
}

/// A name, and the mebibytes per vCPU where that is the same, or no less, at every size.
type Class = (&'static str, Option<u32>);

const fn classes(standard: u32, highmem: u32, highcpu: u32) -> [Class; 3] {
    [
        ("standard", Some(standard)),
        ("highmem", Some(highmem)),
        ("highcpu", Some(highcpu)),
    ]
}

const SECOND_GENERATION: &[Class] = &classes(4096, 8192, 1024);
const LATER: &[Class] = &classes(4096, 8192, 2048);
const STANDARD: &[Class] = &[("standard", Some(4096))];
const MEMORY_OPTIMIZED: &[Class] = &[("megamem", None), ("ultramem", None), ("hypermem", None)];
const SUFFIXES: [&str; 6] = [
    "-lssd-metal",
    "-highlssd-metal",
    "-standardlssd",
    "-highlssd",
    "-lssd",
    "-metal",
];
const ARM: [&str; 3] = ["t2a", "c4a", "n4a"];

const fn series(name: &'static str, sizes: &'static [u32], classes: &'static [Class]) -> Series {
    Series {
        name,
        sizes,
        classes,
    }
}

#[rustfmt::skip]
static SERIES: &[Series] = &[
    series("e2", &[2, 4, 8, 16, 32], SECOND_GENERATION),
    series("n1", &[1, 2, 4, 8, 16, 32, 64, 96], &classes(3840, 6656, 922)),
    series("n2", &[2, 4, 8, 16, 32, 48, 64, 80, 96, 128], SECOND_GENERATION),
    series("n2d", &[2, 4, 8, 16, 32, 48, 64, 80, 96, 128, 224], SECOND_GENERATION),
    series("n4", &[2, 4, 8, 16, 32, 48, 64, 80], LATER),
    series("n4a", &[1, 2, 4, 8, 16, 32, 48, 64], LATER),
    series("n4d", &[2, 4, 8, 16, 32, 48, 64, 80, 96], LATER),
    series("t2a", &[1, 2, 4, 8, 16, 32, 48], STANDARD),
    series("t2d", &[1, 2, 4, 8, 16, 32, 48, 60], STANDARD),
    series("c2", &[4, 8, 16, 30, 60], STANDARD),
    series("c2d", &[2, 4, 8, 16, 32, 56, 112], LATER),
    series("c3", &[4, 8, 22, 44, 88, 176, 192], LATER),
    series("c3d", &[4, 8, 16, 30, 60, 90, 180, 360], LATER),
    series("c4", &[2, 4, 8, 16, 24, 32, 48, 96, 144, 192, 288], &classes(3840, 7936, 2048)),
    series("c4a", &[1, 2, 4, 8, 16, 32, 48, 64, 72, 96], LATER),
    series("c4d", &[2, 4, 8, 16, 32, 48, 64, 96, 192, 384], &classes(4096, 8192, 2048)),
    series("h3", &[88], STANDARD),
    series("h4d", &[192], &[("standard", Some(3840)), ("highmem", Some(7936))]),
    series("m1", &[40, 80, 96, 160], MEMORY_OPTIMIZED),
    series("m2", &[208, 416], MEMORY_OPTIMIZED),
    series("m3", &[32, 64, 128], MEMORY_OPTIMIZED),
    series("m4", &[16, 28, 32, 56, 64, 112, 224], MEMORY_OPTIMIZED),
    series("z3", &[8, 14, 16, 22, 32, 44, 88, 176, 192], &[("highmem", Some(8192))]),
];

impl CpuMachine {
    pub(super) fn named(name: &str) -> Option<Self> {
        let suffix = SUFFIXES
            .into_iter()
            .filter(|suffix| name.ends_with(suffix))
            .max_by_key(|suffix| suffix.len());
        let suffix = suffix.unwrap_or_default();
        let (family, cpus) = name.strip_suffix(suffix)?.rsplit_once('-')?;
        let cpus = whole_number(cpus)?;
        Self::sizes_of(family)
            .find(|machine| machine.cpus == cpus)
            .map(|machine| Self { suffix, ..machine })
    }

    /// The machines of a family such as `n2-standard`.
    pub(super) fn sizes_of(family: &str) -> impl Iterator<Item = Self> {
        let (series, class) = family.split_once('-').unwrap_or_default();
        (SERIES.iter().filter(move |known| known.name == series))
            .flat_map(Series::machines)
            .filter(move |machine| machine.class.0 == class)
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        SERIES.iter().flat_map(Series::machines)
    }

    pub fn cpus(&self) -> u32 {
        self.cpus
    }

    pub(super) fn host(&self) -> Option<Host> {
        // Bare-metal machines depart from their class's ratio.
        let per_cpu = self.class.1.filter(|_| !self.suffix.ends_with("metal"))?;
        let memory = Quantity::binary_bytes(u128::from(per_cpu * self.cpus) << 20);
        Some(Host {
            cpus: self.cpus,
            memory,
        })
    }

    pub(super) fn is_arm(&self) -> bool {
        ARM.contains(&self.series.name)
    }
}

impl Series {
    fn machines(&'static self) -> impl Iterator<Item = CpuMachine> {
        self.classes.iter().flat_map(move |class| {
            self.sizes.iter().map(move |&cpus| CpuMachine {
                series: self,
                class,
                cpus,
                suffix: "",
            })
        })
    }
}

impl fmt::Display for CpuMachine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}-{}-{}{}",
            self.series.name, self.class.0, self.cpus, self.suffix
        )
    }
}

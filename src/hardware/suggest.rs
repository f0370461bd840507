//! What someone may have meant by an accelerator that is not in the catalogue.

use super::tpu::FAMILIES;
use super::{AwsMachine, CpuMachine, catalogue, gpu};
use crate::base::units::whole_number;
use crate::base::wording::nearest;

/// The names from the first guess that gives any. `is_tpu` says whether a name is that of a TPU.
pub fn likely_names(name: &str, is_tpu: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let mut tpus = tpu_generation(name);
    tpus.retain(|name| is_tpu(name));
    let others = [gpu_kind, aws_family, gpu_kind_and_count, cpu_family, misspelt].into_iter().map(|guess| guess(name));
    std::iter::once(tpus).chain(others).find(|names| !names.is_empty())
}

/// `tpu` alone, or a generation without its letter, such as `v6-16` or `v5`.
fn tpu_generation(name: &str) -> Vec<String> {
    if name == "tpu" {
        return FAMILIES.iter().map(|family| family.name.to_owned()).collect();
    }
    let short = name.strip_prefix("tpu-").unwrap_or(name);
    let (stem, size) = short.split_at(short.find('-').unwrap_or(short.len()));
    let begun = FAMILIES.iter().filter(|family| stem.len() > 1 && family.name.starts_with(stem));
    begun.map(|family| format!("{}{size}", family.name)).collect()
}

/// A kind of GPU without its count, such as `h100` or `nvidia-l4`.
fn gpu_kind(name: &str) -> Vec<String> {
    let prefix = format!("{}-", without_brand(name));
    let known = gpu::MACHINES.iter().flat_map(|machine| [machine.alias, Some(machine.machine_type)]).flatten();
    known.filter(|known| known.starts_with(&prefix)).map(str::to_owned).collect()
}

/// A kind of GPU and a count, such as `h100-8`. As a misspelling it could be taken for another GPU.
fn gpu_kind_and_count(name: &str) -> Vec<String> {
    let Some((kind, count)) = without_brand(name).trim_end_matches('-').rsplit_once('-') else { return Vec::new() };
    let (prefix, suffix) = (format!("{kind}-"), format!("-{count}"));
    let aliases = gpu::MACHINES.iter().filter_map(|machine| machine.alias);
    let mut found: Vec<String> = aliases.filter(|alias| alias.starts_with(&prefix)).map(str::to_owned).collect();
    if found.iter().any(|alias| alias.ends_with(&suffix)) {
        found.retain(|alias| alias.ends_with(&suffix));
    }
    found
}

fn without_brand(name: &str) -> &str {
    name.trim_start_matches("nvidia-").trim_start_matches("tesla-")
}

/// One of AWS's families, without a size or with a wrong one.
fn aws_family(name: &str) -> Vec<String> {
    let family = name.trim_start_matches("ml.").split('.').next();
    AwsMachine::all().map(|machine| machine.to_string()).filter(|known| known.split('.').next() == family).collect()
}

/// A CPU family, without a size or with one that it lacks.
fn cpu_family(name: &str) -> Vec<String> {
    let sized = name.rsplit_once('-').and_then(|(family, cpus)| Some((family, whole_number(cpus)?)));
    let (family, cpus) = sized.unwrap_or((name, 32));
    let mut sizes: Vec<CpuMachine> = CpuMachine::sizes_of(family).collect();
    sizes.sort_by_key(|machine| machine.cpus().abs_diff(cpus));
    sizes.iter().take(2).map(ToString::to_string).collect()
}

fn misspelt(name: &str) -> Vec<String> {
    let rows = catalogue();
    let listed = rows.iter().flat_map(|row| [&row.name, &row.machine_type].into_iter().chain(&row.aliases));
    let families = FAMILIES.iter().map(|family| family.name);
    let known = ["cpu", "gpu"].into_iter().chain(families).chain(listed.map(String::as_str));
    match nearest(name.strip_prefix("tpu-").unwrap_or(name), known) {
        Some(meant) => vec![meant.to_owned()],
        None => Vec::new(),
    }
}

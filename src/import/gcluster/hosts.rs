//! The flags that choose machines and nodes.

use super::flags::JOB;
use crate::base::json::{Value, json};
use crate::base::units::Topology;
use crate::base::wording::{Invalid, quoted};
use crate::hardware::{self, Hardware, TPU_TOPOLOGY_LABEL};
use crate::import::command_line::Translator;
use crate::import::json::{push, put};
use crate::k8s::labels::gke;

/// gcluster's short names for machines that pwc knows by their machine type only.
const SHORT_NAMES: [(&str, &str); 4] = [
    ("rtx-6000-1", "g4-standard-48"),
    ("rtx-6000-2", "g4-standard-96"),
    ("rtx-6000-4", "g4-standard-192"),
    ("rtx-6000-8", "g4-standard-384"),
];

pub fn hardware(to: &mut Translator) -> Result<Hardware, Invalid> {
    let hardware = select(to)?;
    let spelling = hardware.spelling();
    to.set("accelerator", spelling.accelerator);
    to.set("chips_per_host", spelling.chips_per_host);
    let slices = to.flags.number("--num-slices")?.filter(|slices| *slices != 1);
    let nodes = to.flags.number("--num-nodes")?;
    if let Some(slice) = hardware.slice() {
        if nodes.is_some() {
            return Err(Invalid::new("`--num-nodes` does not go with TPUs", "delete it: the topology gives the hosts"));
        }
        to.flags.discard("--topology");
        to.set("slices", slices);
        if !to.flags.pathways && slice.can_split_host() && !to.flags.switch("--gke-disable-parallel-containers") {
            to.set("containers_per_host", 2);
        }
        return Ok(hardware);
    }
    // Only TPUs have slices in pwc, so all the machines go in one Job.
    let nodes = Some(nodes.unwrap_or(1).saturating_mul(slices.unwrap_or(1))).filter(|nodes| *nodes != 1);
    to.set("nodes", nodes);
    if slices.is_some() {
        to.notes.push(format!(
            "`nodes` counts the machines of every slice, and they form one Job: its pods are `NAME-{JOB}-0-0`, \
             `NAME-{JOB}-0-1` and so on, and `NODE_RANK` numbers them"
        ));
    }
    match hardware {
        Hardware::Gpu(machine) if machine.network.is_some() && nodes.is_some() => {
            to.set("gpu_network", "none");
            to.notes.push("gcluster sets up no GPUDirect; delete `gpu_network` and give `networks` to get it".into());
        }
        Hardware::Cpu(machine) => to.fill_cpus(machine.cpus()),
        _ => {}
    }
    Ok(hardware)
}

fn select(to: &mut Translator) -> Result<Hardware, Invalid> {
    let typed = to.required("--compute-type")?;
    let name = SHORT_NAMES.iter().find(|(short, _)| *short == typed).map_or(typed.as_str(), |(_, machine)| machine);
    let select = |name, topology| hardware::select(name, topology, None).map(|selected| selected.hardware);
    let alone = select(name, None);
    let topology = to.flags.peek("--topology").map(str::parse::<Topology>).transpose()?;
    let selected = match alone {
        Ok(hardware) if hardware.slice().is_none() || topology.is_none() => Ok(hardware),
        // With a topology, the number in `v6e-4` is that of one machine's chips and not of the slice's.
        _ => select(name, topology).or_else(|refusal| match (name.rsplit_once('-'), topology) {
            (Some((family, _)), Some(_)) => select(family, topology).map_err(|_| refusal),
            _ => Err(refusal),
        }),
    };
    selected.map_err(|refusal| Invalid::new(format!("`--compute-type`: {}", refusal.message), *refusal.help))
}

pub fn placement(to: &mut Translator, hardware: Hardware) -> Result<(), Invalid> {
    if hardware.needs_placement_policy() {
        to.copy("--placement-policy", "placement_policy");
    }
    put(&mut to.spec, &["node_selector", gke::PLACEMENT_GROUP], to.flags.text("--placement-policy"));
    put(&mut to.spec, &["avoid_nodes", gke::NODE_POOL], "default-pool");
    for constraint in to.flags.all("--node-constraint").iter().flat_map(|pairs| pairs.split(',')) {
        let Some((label, values)) = constraint.split_once('=') else {
            let message = format!("{} in `--node-constraint` has no `=`", quoted(constraint));
            return Err(Invalid::new(message, "write `LABEL=VALUE`, or `LABEL=ONE|OTHER`"));
        };
        if label == TPU_TOPOLOGY_LABEL {
            let note = "`--node-constraint` on the TPU topology is left out: a spec has one shape. To run on part of a \
                        larger slice, set `slicing = \"sub\"`";
            to.notes.push(note.into());
            continue;
        }
        let values: Value =
            if values.contains('|') { values.split('|').map(str::trim).collect() } else { values.into() };
        put(&mut to.spec, &["node_selector", label], values);
    }
    auto_provisioning(to)
}

/// GKE creates a node pool with the labels that a pod selects, and the taints that it tolerates.
fn auto_provisioning(to: &mut Translator) -> Result<(), Invalid> {
    let model = to.flags.text("--gke-nap-provisioning").map(|model| model.to_lowercase());
    let toleration =
        |key, value: &str| json!({"key": key, "operator": "Equal", "value": value, "effect": "NoSchedule"});
    match (model.as_deref(), to.flags.text("--gke-nap-reservation")) {
        (None, None) => {}
        (Some("on-demand"), None) => {
            to.set("capacity", "on-demand");
            put(&mut to.spec, &["node_selector", gke::PROVISIONING], "standard");
        }
        (Some("spot"), None) => {
            to.set("capacity", "spot");
            put(&mut to.spec, &["node_selector", gke::PROVISIONING], "spot");
            push(&mut to.spec, &["tolerations"], toleration(gke::PROVISIONING, "spot"));
        }
        (Some("reservation"), Some(path)) => {
            let after_project = path.split_once("reservations/").map_or(path.as_str(), |(_, rest)| rest);
            let name = after_project.split('/').next().unwrap_or_default();
            push(&mut to.spec, &["tolerations"], toleration(gke::RESERVATION_NAME, name));
            to.set("reservation", path.trim_end_matches('/'));
        }
        _ => {
            return Err(Invalid::new(
                "`--gke-nap-provisioning` takes `on-demand`, `spot` or `reservation`",
                "give `--gke-nap-reservation` with `reservation`, and only with that",
            ));
        }
    }
    Ok(())
}

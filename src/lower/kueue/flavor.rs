//! ResourceFlavors and Topologies.

use super::{Api, named, traced, traced_list, traced_map};
use crate::base::source::At;
use crate::ir::{Flavor, Taint};
use crate::k8s::kueue::{ResourceFlavorSpec, TopologyLevel, TopologySpec};
use crate::k8s::{Draft, Kind, Trace, index_name};

pub(super) fn topology(name: &At<String>, levels: &[At<String>], api: Api) -> Draft {
    let mut trace = Trace::new(name.span);
    let levels = levels.iter().enumerate().map(|(index, level)| {
        trace.mark(&["spec", "levels", &index_name(index)], level.span);
        TopologyLevel { node_label: Some(level.value.clone()) }
    });
    let spec = TopologySpec { levels: Some(levels.collect()) };
    api.draft(Kind::Topology, named(name), spec, trace)
}

/// pwc adds no tolerations: one for a flavor's own taint would open it to every pod.
pub(super) fn flavor(flavor: &Flavor, api: Api) -> Draft {
    let mut trace = Trace::new(flavor.name.span);
    let taints = traced_list(&flavor.taints, &["spec", "nodeTaints"], &mut trace);
    let spec = ResourceFlavorSpec {
        node_labels: traced_map(&flavor.labels, &["spec", "nodeLabels"], &mut trace),
        node_taints: taints.map(|taints| taints.iter().map(Taint::to_kubernetes).collect()),
        tolerations: traced_list(&flavor.tolerations, &["spec", "tolerations"], &mut trace),
        topology_name: traced(flavor.topology(), &["spec", "topologyName"], &mut trace),
    };
    trace.patch(&flavor.patch);
    api.draft(Kind::ResourceFlavor, named(&flavor.name), spec, trace)
}

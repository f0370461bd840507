//! Sorts the specs of a run by the cluster that they are for. Specs of different clusters have nothing to do with
//! each other.

use indexmap::IndexMap;

use super::outcome::Outcome;
use crate::base::diagnostic::{Diagnostic, codes};
use crate::base::source::At;
use crate::base::wording::quoted;
use crate::ir::Cluster;

/// The specs of one cluster, in the order of the inputs.
#[derive(Default)]
pub struct SpecsOfCluster {
    pub specs: Vec<Outcome>,
    /// The index of each among the outcomes of all clusters.
    pub indexes: Vec<usize>,
}

/// A spec whose cluster has no name belongs to the one named cluster of the run. Among several, it belongs to none.
pub fn split(specs: Vec<Outcome>) -> Vec<SpecsOfCluster> {
    if disagreement(specs.iter().enumerate(), |cluster| &cluster.name).is_none() {
        return vec![SpecsOfCluster { indexes: Vec::from_iter(0..specs.len()), specs }];
    }
    let mut groups = IndexMap::<Option<String>, SpecsOfCluster>::new();
    for (index, spec) in specs.into_iter().enumerate() {
        let name = spec.cluster.name.as_ref().map(|name| name.value.clone());
        let group = groups.entry(name).or_default();
        group.specs.push(spec);
        group.indexes.push(index);
    }
    groups.into_values().collect()
}

/// The reverse of [`split`].
pub fn join(mut groups: Vec<SpecsOfCluster>) -> Vec<Outcome> {
    if let [only] = groups.as_mut_slice() {
        return std::mem::take(&mut only.specs);
    }
    let mut specs = Vec::from_iter(groups.into_iter().flat_map(|group| group.indexes.into_iter().zip(group.specs)));
    specs.sort_by_key(|(index, _)| *index);
    specs.into_iter().map(|(_, spec)| spec).collect()
}

/// The error for an output that would hold more than one cluster, and the two outcomes that show it.
pub fn check_only_one(groups: &[SpecsOfCluster]) -> Option<(Diagnostic, [usize; 2])> {
    let specs = || groups.iter().flat_map(|group| group.indexes.iter().copied().zip(&group.specs));
    let by_name = disagreement(specs(), |cluster| &cluster.name).map(|pair| ("clusters", pair));
    let by_context = || disagreement(specs(), |cluster| &cluster.context).map(|pair| ("contexts", pair));
    let (noun, [(one, first), (other, second)]) = by_name.or_else(by_context)?;
    let spec_of = |wanted| specs().find(|(index, _)| *index == wanted).map(|(_, outcome)| outcome.spec);
    let (what, cure) = if spec_of(one) == spec_of(other) {
        ("runs", "choose the runs of one with `--set vars.NAME=VALUE`")
    } else {
        ("specs", "name the specs of each in a run of their own")
    };
    let message = format!("these {what} are for two {noun}, {} and {}", quoted(first), quoted(second));
    let mut error = Diagnostic::new(codes::SEVERAL_CLUSTERS, second.span, message);
    error.also(first.span, "the other").help(format!("one output holds one cluster: {cure}"));
    Some((error, [one, other]))
}

/// The first value that a spec states for a key, and the first that differs from it.
fn disagreement<'a>(
    specs: impl Iterator<Item = (usize, &'a Outcome)>,
    key: fn(&Cluster) -> &Option<At<String>>,
) -> Option<[(usize, &'a At<String>); 2]> {
    let mut stated = specs.filter_map(|(index, spec)| Some((index, key(&spec.cluster).as_ref()?)));
    let first = stated.next()?;
    Some([first, stated.find(|(_, value)| *value != first.1)?])
}

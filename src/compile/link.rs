//! The link step: all that spans specs, done on one thread and in the order of the inputs.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::analysis::Analysis;
use super::by_cluster::{self, SpecsOfCluster};
use super::findings::Findings;
use super::foreign_queues::ForeignQueues;
use super::outcome::{BuiltWorkload, Identities, Outcome};
use super::request::{Purpose, Request};
use super::shared_service::Services;
use super::{config_maps, heads, neighbours, runs, shared_objects};
use crate::base::diagnostic::{Diagnostic, Sink, codes};
use crate::base::source::{SourceId, SourceMap};
use crate::document::Files;
use crate::document::sweep::Run;
use crate::ir::Cluster;
use crate::k8s::{Object, Versions};
use crate::verify;

#[derive(Default)]
pub struct Compilation {
    pub sources: SourceMap,
    /// One for each input, in their order.
    pub specs: Vec<CompiledSpec>,
    /// By cluster and then in the order of the inputs, without the warnings that specs allow.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether an input could not be read at all, which is not a mistake in a spec.
    pub is_unreadable: bool,
    /// PriorityClasses and Kueue's objects, one copy of each, in an order that applies in one pass.
    pub shared: Vec<Object>,
    /// Each distinct `[cluster]` of the run.
    pub clusters: Vec<Arc<Cluster>>,
    /// The files that the workloads ship.
    pub config_maps: Vec<Object>,
    pub workloads: Vec<BuiltWorkload>,
    /// Of each project, the oldest release that any spec states.
    pub versions: Versions,
}

pub struct CompiledSpec {
    /// The files whose change would change the result, by [`Loader::identity`](crate::base::source::Loader): its
    /// own, its bases and what it ships. One that is missing is there by its path.
    pub files: Identities,
    /// Where its workloads are in the compilation's.
    pub workloads: Range<usize>,
    /// The cluster of each of those.
    pub clusters: Vec<Arc<Cluster>>,
    /// In a sweep, the run of each of those. Otherwise empty.
    pub runs: Vec<Run>,
    /// Set if the purpose is to analyze, unless the spec's own file is unreadable or nothing like TOML.
    pub analysis: Option<Box<Analysis>>,
}

impl Compilation {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Everything to print, in the order to apply it.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.shared.iter().chain(&self.config_maps).chain(self.workloads.iter().flat_map(|built| &built.objects))
    }

    /// `cluster.context`, on which the specs of a build agree.
    pub fn context(&self) -> Option<String> {
        self.clusters.iter().find_map(|cluster| Some(cluster.context.as_ref()?.value.clone()))
    }

    pub fn workloads_of(&self, spec: &CompiledSpec) -> &[BuiltWorkload] {
        &self.workloads[spec.workloads.clone()]
    }

    /// Outcomes come in the order of their specs.
    fn add(&mut self, outcome: Outcome) {
        let Outcome { spec, run, files, cluster, analysis, workload, .. } = outcome;
        let start = self.workloads.len();
        if spec == self.specs.len() {
            let (clusters, runs) = Default::default();
            self.specs.push(CompiledSpec { files, workloads: start..start, clusters, runs, analysis });
        } else {
            self.specs[spec].files.extend(files);
        }
        let spec = &mut self.specs[spec];
        if let Some(built) = workload.and_then(|workload| workload.built) {
            self.workloads.push(*built);
            spec.workloads.end += 1;
            spec.clusters.push(Arc::clone(&cluster));
            if let Some(named) = &run {
                spec.runs.push(named.run.clone());
            }
        }
    }

    pub fn has_read(&self, identity: &Path) -> bool {
        self.specs.iter().any(|spec| spec.files.contains(identity))
    }
}

pub fn link(groups: Vec<SpecsOfCluster>, request: &Request, files: Files<'_>) -> Compilation {
    let mut findings = Findings::default();
    let mut shared = Vec::new();
    if request.purpose == Purpose::Build
        && let Some((error, indexes)) = by_cluster::check_only_one(&groups)
    {
        findings.turn_to(indexes);
        findings.add(&error, [0, 1]);
    }
    for group in &groups {
        findings.turn_to(group.indexes.iter().copied());
        shared.extend(link_cluster(&group.specs, request, &files, &mut findings));
    }
    let specs = by_cluster::join(groups);

    let mut diagnostics = findings.finish(&specs, &request.inputs);
    drop_repeats_in_bases(&mut diagnostics);
    let mut compilation = Compilation { sources: files.sources, diagnostics, shared, ..Compilation::default() };
    compilation.specs.reserve(request.inputs.len());
    let mut seen = foldhash::HashSet::default();
    for spec in specs {
        compilation.versions = compilation.versions.oldest(spec.cluster.versions);
        if seen.insert(Arc::as_ptr(&spec.cluster)) {
            compilation.clusters.push(Arc::clone(&spec.cluster));
        }
        compilation.add(spec);
    }
    compilation.config_maps = config_maps::build(&compilation.workloads);
    compilation
}

/// All that spans the specs of one cluster. Returns the objects that they share.
fn link_cluster(specs: &[Outcome], request: &Request, files: &Files<'_>, findings: &mut Findings) -> Vec<Object> {
    let foreign_queues = ForeignQueues::new(specs);
    for (index, spec) in specs.iter().enumerate() {
        for found in spec.diagnostics.iter().chain(&foreign_queues.check(spec)) {
            findings.add(found, [index]);
        }
    }
    heads::check(specs, &foreign_queues, findings);
    neighbours::check(specs, &foreign_queues, files, findings);
    check_names(specs, findings);
    check_shared_services(specs, findings);
    if findings.has_errors() { Vec::new() } else { build_shared(specs, request, files, findings) }
}

/// A base is not warned of a value that is an error already, in a spec that inherits it.
fn drop_repeats_in_bases(diagnostics: &mut Vec<Diagnostic>) {
    let errors = diagnostics.iter().filter(|found| found.is_error());
    let errors: HashSet<_> = errors.map(|error| (error.primary.span, error.message.clone())).collect();
    diagnostics.retain(|found| {
        found.code != codes::INVALID_IN_BASE || !errors.contains(&(found.primary.span, found.message.clone()))
    });
}

fn check_names(specs: &[Outcome], findings: &mut Findings) {
    let mut namesakes = HashSet::new();
    for (found, holders) in runs::namesakes(specs) {
        namesakes.extend(holders.iter().skip(1).copied());
        findings.add(&found, holders);
    }
    let distinct = specs.iter().enumerate().filter(|(index, _)| !namesakes.contains(index));
    let workloads = distinct.filter_map(|(index, spec)| Some((index, spec.workload.as_ref()?)));
    let (owners, workloads): (Vec<usize>, Vec<_>) = workloads.unzip();
    for (found, pair) in verify::clashes(workloads.iter().map(|workload| workload.taken_names.as_slice())) {
        findings.add(&found, pair.map(|workload| owners[workload]));
    }
}

fn check_shared_services(specs: &[Outcome], findings: &mut Findings) {
    let services = Services::among(specs.iter().flat_map(Outcome::participants));
    for (index, spec) in specs.iter().enumerate() {
        let mut sink = Sink::default();
        for client in spec.participants() {
            services.check(client, &mut sink);
        }
        for found in sink.finish() {
            findings.add(&found, [index]);
        }
    }
}

/// The objects that the specs whose target includes Kueue build together.
fn build_shared(specs: &[Outcome], request: &Request, files: &Files<'_>, findings: &mut Findings) -> Vec<Object> {
    let (indexes, builders): (Vec<usize>, Vec<&Outcome>) =
        specs.iter().enumerate().filter(|(_, spec)| spec.wants_queues.is_some()).unzip();
    if builders.is_empty() {
        return Vec::new();
    }
    let mut sink = Sink::default();
    let objects = shared_objects::build(&builders, specs, &mut sink);
    request.validate(&objects, &mut sink);

    // A diagnostic belongs to the specs that read the files that it points at, or to all if it points at no file.
    let mut readers = HashMap::<SourceId, Vec<usize>>::new();
    for (&index, spec) in indexes.iter().zip(&builders) {
        for source in spec.files.iter().filter_map(|file| files.source_of(file)) {
            readers.entry(source).or_default().push(index);
        }
    }
    for found in sink.finish().iter().filter(|found| !builders.iter().any(|spec| spec.allowed.silences(found))) {
        for label in found.secondary.iter().chain([&found.primary]) {
            findings.add(found, readers.get(&label.span.source).unwrap_or(&indexes).iter().copied());
        }
    }
    objects
}

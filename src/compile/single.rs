//! One spec's way through the phases, once for each of its runs. It knows nothing of the other specs.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::allow::Allowed;
use super::analysis::Analysis;
use super::cluster::CompiledCluster;
use super::gate::Gate;
use super::outcome::{NamedRun, Outcome};
use super::request::{Input, Purpose, Request};
use super::{neighbours, salvage, workload};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, SourceId, SourceMap, Span};
use crate::document::sweep::{self, Run};
use crate::document::{self, Completeness, Layered, Link, Loaded, Node, Table, Undefined};
use crate::ir::Workload;
use crate::ship::{Shipments, Shipper, Wanted};
use crate::spec::{self, Spec, Unknown};
use crate::{quota, resolve};

/// A spec whose layers are merged. Each run of a sweep has a copy, in which [`Merged::fill`] works out its expressions.
#[derive(Clone)]
pub struct Merged<'a> {
    input: &'a Input,
    gate: Option<&'a Gate>,
    /// What its layers unset, for the gate to judge.
    unsets: Vec<Node>,
    files: Vec<Arc<Path>>,
    folders: Vec<(SourceId, PathBuf)>,
    /// [`Merged::ship`] turns these into `shipments`.
    wanted: Wanted,
    shipments: Shipments,
    /// `None` if there is nothing to compile.
    layered: Option<Layered>,
    run: Option<Run>,
    undefined: Vec<Undefined>,
    links: Vec<Link>,
    sink: Sink,
}

impl Merged<'_> {
    pub fn cluster(&self) -> Option<&Node> {
        self.layered.as_ref()?.document.get("cluster")
    }

    /// Goes as far as is needed to tell which specs have the same `[cluster]`.
    pub fn fill(mut self, run: Option<Run>, request: &Request, sources: &SourceMap) -> Self {
        if let Some(Layered { document, .. }) = &mut self.layered {
            if let Some(run) = &run {
                sweep::enter(document, run);
            }
            if request.purpose == Purpose::Analyze {
                self.links.extend(document::variable_links(document, sources));
            }
            let prefix = spec::config_map_prefix(document);
            self.undefined = document::interpolate(document, sources, &mut self.sink);
            self.wanted = Wanted { prefix, selections: spec::selections(document) };
        }
        if let (Some(gate), Some(Layered { document, .. })) = (self.gate, &mut self.layered) {
            if self.input.is_discovered && gate.passes_over(document, self.files.first(), sources) {
                self.layered = None;
            } else {
                gate.bind(document, &self.unsets, sources, &mut self.sink);
            }
            self.files.extend(gate.files.iter().cloned());
        }
        Self { run, ..self }
    }

    /// Finds the files that its mounts select.
    pub fn ship(&mut self, shipper: &mut Shipper<'_>) {
        self.shipments = shipper.ship(mem::take(&mut self.wanted), &self.folders);
        self.files.extend(self.shipments.by_selection.values().flat_map(|shipment| shipment.sources.iter().cloned()));
    }
}

/// Merges a spec's layers, and finds its runs. A spec without a sweep has one, which is `None`.
pub fn merge<'a>(
    input: &'a Input,
    loaded: Loaded,
    flags: &[Table],
    gate: Option<&'a Gate>,
    request: &Request,
) -> (Merged<'a>, Vec<Option<Run>>) {
    let Loaded { stack, files, folders, links, mut sink } = loaded;
    let unsets = if gate.is_some() { stack.unsets(flags) } else { Vec::new() };
    let mut layered = stack.merge(flags, &mut sink);
    if let Some(Layered { completeness: Completeness::Partial(partial), .. }) = layered
        && request.purpose == Purpose::Build
    {
        if !input.is_discovered {
            sink.report(codes::PARTIAL_SPEC, partial, "this file is a base, and builds nothing by itself")
                .help("build a spec that extends it, or delete `partial`");
        }
        layered = None;
    }
    let mut runs = Vec::new();
    if let Some(Layered { document, completeness, pins }) = &mut layered {
        runs.extend(sweep::runs(document, pins, *completeness != Completeness::Whole, &mut sink).into_iter().map(Some));
    }
    if runs.is_empty() {
        runs.push(None);
    }
    let (wanted, shipments, undefined) = Default::default();
    (
        Merged { input, gate, unsets, files, folders, wanted, shipments, layered, run: None, undefined, links, sink },
        runs,
    )
}

/// The rest of the way, given the spec's compiled `[cluster]`.
pub fn compile(merged: Merged<'_>, cluster: &CompiledCluster, request: &Request, sources: &SourceMap) -> Outcome {
    let Merged { input, files, shipments, layered, run, undefined, mut links, mut sink, .. } = merged;
    let run = run.map(|run| NamedRun { run, name: layered.as_ref().and_then(|layered| name_of(&layered.document)) });
    let outcome = Outcome { files, run, cluster: Arc::clone(&cluster.described), ..Outcome::default() };
    let mut job = Job { input, cluster, request, sources, shipments, outcome, workload: None };
    if let Some(Layered { mut document, completeness, .. }) = layered {
        job.judge(&mut document, completeness, undefined, &mut sink);
        if request.purpose == Purpose::Analyze {
            links.extend(spec::links(&document));
            let (cluster, workload) = (Arc::clone(&cluster.described), job.workload);
            let sweep = job.outcome.run.as_ref().map(|named| named.run.id.span);
            let analysis = Analysis { document, links, cluster, workload, sweep, later_runs: Vec::new() };
            job.outcome.analysis = Some(Box::new(analysis));
        }
    }

    let mut outcome = job.outcome;
    outcome.diagnostics = sink.finish();
    outcome.diagnostics.retain(|found| !outcome.allowed.silences(found));
    outcome.diagnostics.sort_by_key(|found| {
        let span = found.primary.span;
        (sources.get(span.source).map(|source| &source.name), span.range().start)
    });
    outcome
}

fn name_of(document: &Node) -> Option<At<String>> {
    let name = document::full_name(document.table()?)?;
    Some(At::new(name.text()?.to_owned(), name.span))
}

struct Job<'a> {
    input: &'a Input,
    cluster: &'a CompiledCluster,
    request: &'a Request,
    sources: &'a SourceMap,
    shipments: Shipments,
    outcome: Outcome,
    /// Kept only for an analysis.
    workload: Option<Workload>,
}

impl Job<'_> {
    /// Builds the spec if it can be built, and else judges what can still be judged of it.
    fn judge(&mut self, document: &mut Node, completeness: Completeness, undefined: Vec<Undefined>, sink: &mut Sink) {
        let is_base = completeness != Completeness::Whole;
        let spec = spec::read(document, self.sources, sink);
        sink.extend(self.cluster.found_by_typing.iter().cloned());
        if !is_base && !undefined.is_empty() {
            let unknown = Unknown::after(document, &sink.clone().finish());
            sink.extend(undefined.into_iter().filter(|it| !unknown.may_define(it)).map(|it| it.error));
        }
        let Some(mut spec) = spec else {
            return;
        };
        spec.shipments = mem::take(&mut self.shipments);
        spec.swept_values = self.outcome.run.as_ref().map(|NamedRun { run, .. }| run.id.with(run.json()));
        self.outcome.allowed = Allowed::read(&spec.workload.allow, sink);
        if is_base {
            resolve::patch::check_all(&spec, sink);
        } else if !sink.has_errors() {
            self.build(&spec, document, sink);
        }

        if is_base || sink.has_errors() {
            let reported = sink.clone().finish();
            sink.extend(salvage::judge(
                &spec,
                document,
                self.cluster,
                completeness,
                &reported,
                self.request,
                self.sources,
            ));
        }
    }

    /// Each phase reports all that it finds, and an error stops the spec before the next.
    fn build(&mut self, spec: &Spec, document: &Node, sink: &mut Sink) {
        sink.extend(self.cluster.found_by_resolving.iter().cloned());
        if spec::is_only_cluster(document, self.sources) {
            self.outcome.is_only_cluster = true;
            self.finish_bare_cluster(sink);
        } else if let Some(built) = workload::build(spec, document, self.cluster.for_pods(), self.request, sink) {
            if self.request.purpose == Purpose::Analyze {
                self.workload = Some(built.workload.clone());
            }
            if self.request.targets.kueue {
                self.want_queues(built.workload.name.span, sink);
            }
            let mut demands = quota::demands(&built.objects);
            quota::count_claims(&mut demands, &self.cluster.described);
            self.outcome.queues_digest = self.cluster.check(&demands, sink);
            self.outcome.quota_edits = neighbours::quota_edits(document.get("cluster"));
            if self.request.cluster.is_some() {
                quota::require_queues(&demands, &self.cluster.described, built.workload.name.span, sink);
            }
            self.outcome.workloads.push(workload::finish(built, demands, &self.cluster.described, self.request, sink));
        }
    }

    /// Asks for Kueue's objects, unless someone else owns them. `span` takes the blame if there turn out to be none.
    fn want_queues(&mut self, span: Span, sink: &mut Sink) {
        let is_asked_for =
            self.request.targets.kueue || (self.request.purpose == Purpose::Build && self.request.inputs.len() == 1);
        match self.cluster.described.unmanaged {
            None => self.outcome.wants_queues = Some(span),
            Some(key) if is_asked_for && !self.input.is_discovered => {
                sink.report(
                    codes::UNMANAGED_CLUSTER,
                    key,
                    "someone else owns this cluster's queues, so pwc emits none",
                )
                .help("build a workload that extends this file, or set `managed = true` to take the queues over");
            }
            Some(_) => {}
        }
    }

    /// A spec that describes a cluster, and no workload.
    fn finish_bare_cluster(&mut self, sink: &mut Sink) {
        if sink.has_errors() {
            return;
        }
        self.outcome.queues_digest = self.cluster.check(&[], sink);
        if self.cluster.described.has_only_rules() && !self.request.targets.kueue {
            return;
        }
        let (targets, span) = (self.request.targets, self.cluster.described.span);
        if targets.kueue || targets.workload.is_none() {
            self.want_queues(span, sink);
        } else if !self.input.is_discovered {
            sink.report(
                codes::CLUSTER_ONLY_FILE,
                span,
                "this file describes only a cluster, so it has no workload to emit",
            )
            .help("add `kueue` to `--target` for its queues");
        }
    }
}

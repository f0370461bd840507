//! A filled-in tree's way through the phases to its outcome. It knows nothing of the other specs.

use std::mem;
use std::sync::Arc;

use super::allow::Allowed;
use super::analysis::Analysis;
use super::cluster::CompiledCluster;
use super::merged::Merged;
use super::outcome::{BuiltWorkload, NamedRun, Outcome};
use super::request::{Input, Purpose, Request};
use super::{neighbours, salvage, workload};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{At, SourceMap, Span};
use crate::document::{self, Completeness, Layered, Link, Node, Undefined};
use crate::ir::Workload;
use crate::ship::Shipments;
use crate::spec::{self, Spec, Unknown};
use crate::verify::Passed;
use crate::{quota, resolve};

/// A spec is large if its weight, times its number of groups, is more than this.
const LARGE_WEIGHT: usize = 256 << 10;

/// A spec, or one run of its sweep, with its compiled `[cluster]`.
pub struct Job<'a> {
    input: &'a Input,
    cluster: Arc<CompiledCluster>,
    request: &'a Request,
    sources: &'a SourceMap,
    /// `None` if there is nothing to compile.
    layered: Option<Layered>,
    shipments: Shipments,
    undefined: Vec<Undefined>,
    links: Vec<Link>,
    sink: Sink,
    outcome: Outcome,
    /// Kept only for an analysis.
    workload: Option<Box<Workload>>,
}

/// Takes all the jobs through one phase before any starts the next, since the code of one phase fits in a core's cache
/// and that of all of them does not. If any spec is large, they go one by one, to save memory.
pub fn run(mut jobs: Vec<Job<'_>>) -> Vec<Outcome> {
    let specs = Vec::from_iter(jobs.iter_mut().map(Job::read));
    let is_large = |spec: &Spec| spec.weight.saturating_mul(spec.groups.len().max(1)) > LARGE_WEIGHT;
    let together = if specs.iter().flatten().any(|spec| is_large(spec)) { 1 } else { usize::MAX };
    for (jobs, specs) in jobs.chunks_mut(together).zip(specs.chunks(together)) {
        build(jobs, specs);
    }
    jobs.into_iter().zip(&specs).map(|(job, spec)| job.finish(spec.as_deref())).collect()
}

/// Each phase reports all that it finds, and an error stops that job before the next.
fn build(jobs: &mut [Job<'_>], specs: &[Option<Box<Spec>>]) {
    let resolved = phase(jobs, specs.iter().map(Option::as_deref), Job::resolve);
    let lowered = phase(jobs, resolved, |job, resolved| workload::lower(resolved, &mut job.sink));
    let mut passed = Passed::default();
    let verified = phase(jobs, lowered.iter().map(Option::as_ref), |job, built| {
        workload::verify(built, job.cluster.for_pods(), job.request, &mut passed, &mut job.sink)
    });
    for ((job, built), verified) in jobs.iter_mut().zip(lowered).zip(verified) {
        if let Some(built) = verified.and(built) {
            job.admit(built);
        }
    }
}

/// Does `work` for each job that has come this far.
fn phase<'a, T, U>(
    jobs: &mut [Job<'a>],
    inputs: impl IntoIterator<Item = Option<T>>,
    mut work: impl FnMut(&mut Job<'a>, T) -> Option<U>,
) -> Vec<Option<U>> {
    jobs.iter_mut().zip(inputs).map(|(job, input)| work(job, input?)).collect()
}

fn name_of(document: &Node) -> Option<At<String>> {
    let name = document::full_name(document.table()?)?;
    Some(At::new(name.text()?.to_owned(), name.span))
}

impl<'a> Job<'a> {
    pub fn new(
        merged: Merged<'a>,
        (spec, position): (usize, usize),
        cluster: Arc<CompiledCluster>,
        request: &'a Request,
        sources: &'a SourceMap,
    ) -> Self {
        let Merged { input, files, shipments, layered, run, undefined, links, sink, .. } = merged;
        let run =
            run.map(|run| NamedRun { run, name: layered.as_ref().and_then(|layered| name_of(&layered.document)) });
        let files = files.into_iter().collect();
        let outcome =
            Outcome { spec, position, files, run, cluster: Arc::clone(&cluster.described), ..Outcome::default() };
        Self { input, cluster, request, sources, layered, shipments, undefined, links, sink, outcome, workload: None }
    }

    fn read(&mut self) -> Option<Box<Spec>> {
        let (Layered { document, completeness, .. }, sink) = (self.layered.as_mut()?, &mut self.sink);
        let spec = spec::read(document, self.sources, sink);
        sink.extend(self.cluster.found_by_typing.iter().cloned());
        if *completeness == Completeness::Whole && !self.undefined.is_empty() {
            let unknown = Unknown::after(document, &sink.clone().finish());
            sink.extend(self.undefined.drain(..).filter(|it| !unknown.may_define(it)).map(|it| it.error));
        }
        let mut spec = spec?;
        spec.shipments = mem::take(&mut self.shipments);
        spec.swept_values = self.outcome.run.as_ref().map(|NamedRun { run, .. }| run.id.with(run.json()));
        self.outcome.allowed = Allowed::read(&spec.workload.allow, sink);
        Some(spec)
    }

    /// `None` also for a base and for a bare cluster, which have no workload.
    fn resolve(&mut self, spec: &Spec) -> Option<Workload> {
        let (Layered { document, completeness, .. }, sink) = (self.layered.as_ref()?, &mut self.sink);
        if *completeness != Completeness::Whole {
            resolve::patch::check_all(spec, sink);
            return None;
        }
        sink.passed()?;
        sink.extend(self.cluster.found_by_resolving.iter().cloned());
        if spec::is_only_cluster(document, self.sources) {
            self.outcome.is_only_cluster = true;
            self.finish_bare_cluster();
            return None;
        }
        workload::resolve(spec, document, self.cluster.for_pods(), self.request, sink)
    }

    /// Checks the objects against the cluster's quota, and keeps what the link step needs of them.
    fn admit(&mut self, built: BuiltWorkload) {
        if self.request.purpose == Purpose::Analyze {
            self.workload = Some(Box::new(built.workload.clone()));
        }
        if self.request.targets.kueue {
            self.want_queues(built.workload.name.span);
        }
        let (described, sink) = (&self.cluster.described, &mut self.sink);
        let mut demands = quota::demands(&built.objects);
        quota::count_claims(&mut demands, described);
        self.outcome.queues_digest = self.cluster.check(&demands, sink);
        self.outcome.quota_edits =
            neighbours::quota_edits(self.layered.as_ref().and_then(|it| it.document.get("cluster")));
        if self.request.cluster.is_some() {
            quota::require_queues(&demands, described, built.workload.name.span, sink);
        }
        self.outcome.workload = Some(workload::finish(built, demands, described, self.request, sink));
    }

    /// Judges what can still be judged of a spec that was not built, and puts the diagnostics in order.
    fn finish(self, spec: Option<&Spec>) -> Outcome {
        let Self { cluster, request, sources, layered, mut links, mut sink, mut outcome, workload, .. } = self;
        if let Some(Layered { document, completeness, .. }) = layered {
            if let Some(spec) = spec
                && (completeness != Completeness::Whole || sink.has_errors())
            {
                let reported = sink.clone().finish();
                sink.extend(salvage::judge(spec, &document, &cluster, completeness, &reported, request, sources));
            }
            if request.purpose == Purpose::Analyze {
                links.extend(spec::links(&document));
                let cluster = Arc::clone(&cluster.described);
                let sweep = outcome.run.as_ref().map(|named| named.run.id.span);
                let analysis = Analysis { document, links, cluster, workload, sweep, later_runs: Vec::new() };
                outcome.analysis = Some(Box::new(analysis));
            }
        }

        outcome.diagnostics = sink.finish();
        outcome.diagnostics.retain(|found| !outcome.allowed.silences(found));
        outcome.diagnostics.sort_by_key(|found| {
            let span = found.primary.span;
            (sources.get(span.source).map(|source| &source.name), span.range().start)
        });
        outcome
    }

    /// Asks for Kueue's objects, unless someone else owns them. `span` takes the blame if there turn out to be none.
    fn want_queues(&mut self, span: Span) {
        let is_asked_for =
            self.request.targets.kueue || (self.request.purpose == Purpose::Build && self.request.inputs.len() == 1);
        match self.cluster.described.unmanaged {
            None => self.outcome.wants_queues = Some(span),
            Some(key) if is_asked_for && !self.input.is_discovered => {
                self.sink
                    .report(codes::UNMANAGED_CLUSTER, key, "someone else owns this cluster's queues, so pwc emits none")
                    .help("build a workload that extends this file, or set `managed = true` to take the queues over");
            }
            Some(_) => {}
        }
    }

    /// A spec that describes a cluster, and no workload.
    fn finish_bare_cluster(&mut self) {
        if self.sink.has_errors() {
            return;
        }
        self.outcome.queues_digest = self.cluster.check(&[], &mut self.sink);
        if self.cluster.described.has_only_rules() && !self.request.targets.kueue {
            return;
        }
        let (targets, span) = (self.request.targets, self.cluster.described.span);
        if targets.kueue || targets.workload.is_none() {
            self.want_queues(span);
        } else if !self.input.is_discovered {
            self.sink
                .report(
                    codes::CLUSTER_ONLY_FILE,
                    span,
                    "this file describes only a cluster, so it has no workload to emit",
                )
                .help("add `kueue` to `--target` for its queues");
        }
    }
}

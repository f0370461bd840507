//! Judges what can still be judged of a spec that will not be built: one with errors, or a base.
//!
//! The phases run on what is left of the spec, with stand-ins for the rest, and their objects are thrown away. An
//! error that they find is reported only if it rests on no key that is unknown. Quota and most warnings wait for a
//! whole spec.

use std::sync::Arc;

use super::cluster::{self, CompiledCluster};
use super::premises::is_sound;
use super::request::Request;
use super::workload;
use crate::base::diagnostic::{Diagnostic, Sink, codes};
use crate::base::limits;
use crate::base::source::SourceMap;
use crate::document::{Completeness, Node};
use crate::ir::Cluster;
use crate::k8s::view::pod_sets_of_each;
use crate::spec::{self, Roles, Spec, Unknown};
use crate::{resolve, verify};

/// Warnings that rest on one value, and so are given for a base too.
const ABOUT_ONE_VALUE: [codes::Code; 4] =
    [codes::HUGE_CPU, codes::TINY_MEMORY, codes::TINY_STORAGE, codes::FRAGILE_CHARACTER];

/// The mistakes that hold whatever the unknown keys turn out to be. `reported` is what has been said so far.
pub fn judge(
    spec: &Spec,
    document: &Node,
    cluster: &CompiledCluster,
    completeness: Completeness,
    reported: &[Diagnostic],
    request: &Request,
    sources: &SourceMap,
) -> Vec<Diagnostic> {
    let mut unknown = Unknown::after(document, reported);
    unknown.learn_broken(document);
    let is_base = completeness != Completeness::Whole;
    if is_base {
        unknown.open();
    }
    let mut salvage = Salvage { document, unknown, errors: Vec::new(), warnings: Vec::new() };
    if !is_past_limits(reported) {
        salvage.run(spec, cluster, request, sources);
    }
    if is_base { salvage.errors.into_iter().map(as_warning).chain(salvage.warnings).collect() } else { salvage.errors }
}

/// A base's errors are only warnings, since a spec that extends it may replace the value.
fn as_warning(mut error: Diagnostic) -> Diagnostic {
    error.label(format!("`{}` in each spec that inherits this", error.code.name));
    Diagnostic { code: codes::INVALID_IN_BASE, ..error }
}

fn is_past_limits(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|found| found.code == codes::LIMIT_EXCEEDED)
        || diagnostics.iter().filter(|found| found.is_error()).count() > limits::MISTAKES
}

struct Salvage<'a> {
    document: &'a Node,
    unknown: Unknown,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Salvage<'_> {
    fn run(&mut self, spec: &Spec, compiled: &CompiledCluster, request: &Request, sources: &SourceMap) -> Option<()> {
        let mut sink = Sink::default();
        let cluster = if compiled.is_clean() {
            Arc::clone(&compiled.described)
        } else {
            Arc::new(self.cluster(sources, &mut sink))
        };
        let mut workload = None;
        if !self.is_only_cluster(sources) {
            let roles = Roles::new(spec, self.document, &mut sink)?;
            workload = Some(resolve::resolve(spec, &roles, &cluster, request.target_of(spec), &mut sink));
        }
        self.keep_sound(sink)?;

        let mut sink = Sink::default();
        if !compiled.is_clean() {
            let objects = cluster::all_objects(&cluster, &mut sink);
            verify::kueue::check(&objects, &cluster, &mut sink);
        }
        if let Some(workload) = &workload {
            let objects = workload::objects(workload, &mut sink);
            verify::verify(&objects, &pod_sets_of_each(&objects), workload, &mut verify::Passed::default(), &mut sink);
        }
        self.keep_sound(sink)
    }

    /// What can be made of a `[cluster]` that has mistakes.
    fn cluster(&self, sources: &SourceMap, sink: &mut Sink) -> Cluster {
        let node = self.document.get("cluster").cloned();
        let keys = node.and_then(|node| spec::read_cluster(node, sources, &mut Sink::default()));
        keys.map(|keys| resolve::cluster::resolve(&keys, sink)).unwrap_or_default()
    }

    /// A stray line does not make a workload of a cluster's file.
    fn is_only_cluster(&self, sources: &SourceMap) -> bool {
        let mut known = self.document.clone();
        if let Some(table) = known.table_mut() {
            table.retain(|key, node| key == "cluster" || key == "name" || !self.unknown.overlaps(&[key], node));
        }
        spec::is_only_cluster(&known, sources)
    }

    /// Keeps those errors of a phase that are sure. `None` if the next phase must not run.
    fn keep_sound(&mut self, phase: Sink) -> Option<()> {
        let (mut errors, warnings): (Vec<_>, Vec<_>) = phase.finish().into_iter().partition(Diagnostic::is_error);
        self.warnings.extend(warnings.into_iter().filter(|warning| ABOUT_ONE_VALUE.contains(&warning.code)));
        let must_stop = is_past_limits(&errors);
        errors.truncate(limits::MISTAKES);
        errors.retain(|error| is_sound(error, self.document, &self.unknown));
        self.unknown.learn(self.document, &errors);
        self.errors.append(&mut errors);
        (!must_stop).then_some(())
    }
}

//! A spec from its layers to one filled-in tree for each of its runs. It knows nothing of the other specs.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::gate::Gate;
use super::request::{Input, Purpose, Request};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{SourceId, SourceMap};
use crate::document::sweep::{self, Run};
use crate::document::{self, Completeness, Layered, Link, Loaded, Node, Table, Undefined};
use crate::ship::{Shipments, Shipper, Wanted};
use crate::spec;

/// A spec whose layers are merged. Each run of a sweep has a copy, in which [`Merged::fill`] works out its expressions.
#[derive(Clone)]
pub struct Merged<'a> {
    pub input: &'a Input,
    gate: Option<&'a Gate>,
    /// What its layers unset, for the gate to judge.
    unsets: Vec<Node>,
    pub files: Vec<Arc<Path>>,
    folders: Vec<(SourceId, PathBuf)>,
    /// [`Merged::ship`] turns these into `shipments`.
    wanted: Wanted,
    pub shipments: Shipments,
    /// `None` if there is nothing to compile.
    pub layered: Option<Layered>,
    pub run: Option<Run>,
    pub undefined: Vec<Undefined>,
    pub links: Vec<Link>,
    pub sink: Sink,
}

impl Merged<'_> {
    pub fn cluster(&self) -> Option<&Node> {
        self.layered.as_ref()?.document.get("cluster")
    }

    /// Goes as far as is needed to tell which specs have the same `[cluster]`.
    pub fn fill(mut self: Box<Self>, run: Option<Run>, request: &Request, sources: &SourceMap) -> Box<Self> {
        if let Some(Layered { document, is_cluster_plain, .. }) = &mut self.layered {
            if let Some(run) = &run {
                sweep::enter(document, run);
            }
            if request.purpose == Purpose::Analyze {
                self.links.extend(document::variable_links(document, sources));
            }
            let prefix = spec::config_map_prefix(document);
            self.undefined = document::interpolate(document, *is_cluster_plain, sources, &mut self.sink);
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
        self.run = run;
        self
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
) -> (Box<Merged<'a>>, Vec<Option<Run>>) {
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
    if let Some(Layered { document, completeness, pins, .. }) = &mut layered {
        runs.extend(sweep::runs(document, pins, *completeness != Completeness::Whole, &mut sink).into_iter().map(Some));
    }
    if runs.is_empty() {
        runs.push(None);
    }
    let (wanted, shipments, undefined) = Default::default();
    (
        Box::new(Merged {
            input,
            gate,
            unsets,
            files,
            folders,
            wanted,
            shipments,
            layered,
            run: None,
            undefined,
            links,
            sink,
        }),
        runs,
    )
}

//! What a caller asks to have compiled.

use std::path::Path;
use std::sync::Arc;

use crate::base::diagnostic::Sink;
use crate::base::source::Loader;
use crate::document::Root;
use crate::ir::choices::Target;
use crate::k8s::Object;
use crate::spec::Spec;
use crate::verify::crds::Crds;

#[derive(Default)]
pub struct Request {
    pub inputs: Vec<Input>,
    /// `KEY=VALUE`, as given to `--set`.
    pub overrides: Vec<String>,
    /// `--cluster`: the file whose `[cluster]` every spec has, and none may change.
    pub cluster: Option<Root>,
    /// Reads that file and its bases, where they lie beyond the reach of the specs' loader.
    pub cluster_loader: Option<Arc<dyn Loader + Send>>,
    pub targets: Targets,
    pub purpose: Purpose,
    /// The cluster's own definitions, to validate the output against as well.
    pub crds: Option<Crds>,
}

pub struct Input {
    pub root: Root,
    /// Found by searching a folder, rather than named. Building skips such a file if it is a base.
    pub is_discovered: bool,
    /// Its path with every link resolved, if the search came to know that. Otherwise the loader is asked.
    pub identity: Option<Arc<Path>>,
}

impl Input {
    pub fn named(root: Root) -> Self {
        Self { root, is_discovered: false, identity: None }
    }
}

/// What `--target` asks for. The default is each spec's own `target`, and Kueue objects for a bare cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Targets {
    pub workload: Option<Target>,
    pub kueue: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Build,
    /// Only diagnostics are wanted, so no spec's objects are kept.
    Check,
    /// As `Check`, and each spec's [`Analysis`](super::analysis::Analysis) is kept.
    Analyze,
}

impl Request {
    pub(super) fn target_of(&self, spec: &Spec) -> Target {
        self.targets.workload.or(spec.workload.target.map(|target| *target)).unwrap_or_default()
    }

    /// Validates objects against `crds`, if there are any.
    pub(super) fn validate(&self, objects: &[Object], sink: &mut Sink) {
        if let Some(crds) = &self.crds {
            for object in objects {
                crds.validate(object, sink);
            }
        }
    }
}

impl Targets {
    /// `--target kueue` alone leaves the workloads out.
    pub(super) fn include_workloads(self) -> bool {
        self.workload.is_some() || !self.kueue
    }
}

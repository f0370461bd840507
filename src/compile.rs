//! The one way through: sources, document, spec, IR, objects, patched, verified.

pub use crate::document::Root;

use crate::choices::Target;
use crate::diagnostic::{Diagnostic, Sink};
use crate::document::Layers;
use crate::ir::Workload;
use crate::k8s::Object;
use crate::source::{Loader, SourceMap};

#[derive(Default)]
pub struct Request {
    pub inputs: Vec<Input>,
    /// `KEY=VALUE`, as given to `--set`.
    pub overrides: Vec<String>,
    pub targets: Targets,
    pub purpose: Purpose,
}

pub struct Input {
    pub root: Root,
    /// Found by searching a folder, rather than named. Building skips such a file if it is a base.
    pub is_discovered: bool,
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
}

#[derive(Default)]
pub struct Compilation {
    pub sources: SourceMap,
    /// In the order of the inputs, without the warnings that specs allow.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether an input could not be read at all, which is not a mistake in a spec.
    pub is_unreadable: bool,
    /// PriorityClasses and Kueue's objects, one copy of each, in an order that applies in one pass.
    pub shared: Vec<Object>,
    pub units: Vec<Unit>,
}

/// One spec's workload.
pub struct Unit {
    pub workload: Workload,
    pub objects: Vec<Object>,
}

impl Compilation {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Everything to print, in the order to apply it.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.shared
            .iter()
            .chain(self.units.iter().flat_map(|unit| &unit.objects))
    }
}

pub fn compile(loader: &dyn Loader, request: &Request) -> Compilation {
    let sources = SourceMap::default();
    let mut sink = Sink::default();
    let layers = Layers::new(loader, &sources, &request.overrides, &mut sink);
    for input in &request.inputs {
        if let Ok(Some(mut layered)) = layers.load(&input.root, &mut sink) {
            crate::document::interpolate(
                &mut layered.document,
                layered.completeness,
                &sources,
                &mut sink,
            );
            crate::spec::read(&mut layered.document, &sources, &mut sink);
        }
    }
    Compilation {
        diagnostics: sink.finish(),
        sources,
        ..Compilation::default()
    }
}

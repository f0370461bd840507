//! Objects as lowering builds them: with the origins of their fields, and the patches that are still to apply.

use std::sync::Arc;

use compact_str::CompactString;

use super::Origins;
use crate::base::json::{Value, to_value};
use crate::base::source::{At, Span};

/// An object as lowering made it, with the user's patches still to apply.
#[derive(Clone, Debug)]
pub struct Draft {
    pub value: Value,
    pub trace: Trace,
}

impl Draft {
    pub fn new(object: &impl serde::Serialize, trace: Trace) -> Self {
        Self { value: to_value(object), trace }
    }
}

/// Raw fields for one part of an object, already checked against that part's type.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub remove: Vec<Removal>,
    /// Shared, since one patch may reach many pods.
    pub merge: Option<Arc<(Value, Origins)>>,
}

/// One entry of `patch.remove`.
#[derive(Clone, Debug)]
pub struct Removal {
    pub written: At<String>,
    /// What to delete, below the part.
    pub path: Vec<CompactString>,
}

impl Patch {
    pub fn is_empty(&self) -> bool {
        self.remove.is_empty() && self.merge.is_none()
    }
}

/// A patch, and the path of the part that it applies to.
#[derive(Clone, Debug)]
pub struct PendingPatch {
    pub at: Vec<CompactString>,
    pub patch: Patch,
}

/// What lowering notes while it builds a value. Traces nest as the values do.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub origins: Origins,
    pub edits: Vec<PendingPatch>,
    /// `patch.all_containers`, at the path of each PodSpec, for the containers that `edits` add to it.
    pub for_added_containers: Vec<PendingPatch>,
}

impl Trace {
    /// A trace that blames `span` for everything not marked otherwise.
    pub fn new(span: Span) -> Self {
        let mut trace = Self::default();
        trace.origins.set(span);
        trace
    }

    pub fn mark(&mut self, path: &[&str], span: Span) {
        self.origins.entry(path).set(span);
    }

    /// Marks a field whose name the user chose too, such as a label.
    pub fn mark_named(&mut self, path: &[&str], key: Span, span: Span) {
        self.origins.entry(path).set_named(key, span);
    }

    /// Schedules a patch for the value that this trace describes.
    pub fn patch(&mut self, patch: &Patch) {
        self.patch_at(&[], patch);
    }

    /// Schedules a patch for the value at `path`.
    pub fn patch_at(&mut self, path: &[&str], patch: &Patch) {
        if !patch.is_empty() {
            let (at, patch) = (path.iter().map(|&step| step.into()).collect(), patch.clone());
            self.edits.push(PendingPatch { at, patch });
        }
    }

    /// Schedules a patch for each container that other patches add to the PodSpec that this trace describes.
    pub fn patch_added_containers(&mut self, patch: &Patch) {
        if patch.merge.is_some() {
            self.for_added_containers.push(PendingPatch { at: Vec::new(), patch: patch.clone() });
        }
    }

    /// Adopts the trace of a value that is placed at `path`.
    pub fn nest(&mut self, path: &[&str], inner: Self) {
        self.origins.entry(path).absorb(inner.origins);
        let nested = |mut edit: PendingPatch| {
            edit.at.splice(0..0, path.iter().map(|&step| step.into()));
            edit
        };
        self.edits.extend(inner.edits.into_iter().map(nested));
        self.for_added_containers.extend(inner.for_added_containers.into_iter().map(nested));
    }
}

//! The one walk through all of an object's tables, which applies the rules of `fields` and `versions`.
//!
//! Those rules see only a table, its place and the cluster's releases. Neighbouring specs, and the runs of a sweep, have
//! most of their tables in common, so a part that has just passed in the same place is not checked again.

use super::{fields, versions};
use crate::base::SmallMap;
use crate::base::diagnostic::{Diagnostic, Sink};
use crate::base::json::Value;
use crate::k8s::view::Cursor;
use crate::k8s::{Kind, Versions};

/// Of each kind, the `spec` of the latest object in which the walk found nothing, and the releases that it was for.
#[derive(Default)]
pub struct Passed<'a>(SmallMap<Option<Kind>, (&'a Value, &'a Versions)>);

pub struct Faults {
    /// Wrong in any release.
    pub invalid: Vec<Diagnostic>,
    pub too_new: Vec<Diagnostic>,
}

pub fn check<'a>(object: Cursor<'a>, releases: &'a Versions, passed: &mut Passed<'a>) -> Faults {
    let (kind, spec) = (object.kind(), object.get("spec"));
    let before = match passed.0.get(&kind) {
        Some(&(before, its_releases)) if its_releases == releases => before,
        _ => &Value::Null,
    };
    let (mut invalid, mut too_new) = (Sink::default(), Sink::default());
    spec.walk_changes(before, &mut |table| {
        fields::check_table(table, &mut invalid);
        versions::check_table(table, kind, releases, &mut too_new);
    });
    let faults = Faults { invalid: invalid.finish(), too_new: too_new.finish() };
    if faults.invalid.is_empty() && faults.too_new.is_empty() {
        passed.0.insert(kind, (spec.value, releases));
    }
    faults
}

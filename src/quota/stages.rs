//! Which groups of a JobSet run at the same time.
//!
//! A group's stage is the length of the longest chain of groups that must complete before it starts.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::k8s::view::{Cursor, PodSet};

/// For each pod set, the stages in which it holds its nodes.
pub fn of(workload: Cursor, sets: &[PodSet]) -> Vec<RangeInclusive<usize>> {
    let mut starts = HashMap::<&str, usize>::new();
    // The first stage that waits for a group to complete, and the last that needs it ready.
    let (mut done_by, mut needed_until) = (HashMap::<&str, usize>::new(), HashMap::<&str, usize>::new());
    let awaits_end = |other: Cursor| other.get("status").text() == "Complete";
    // A job depends only on those listed before it.
    for set in sets {
        let after = |other: Cursor| Some(starts.get(other.get("name").text())? + usize::from(awaits_end(other)));
        let start = set.dependencies().filter_map(after).max().unwrap_or(0);
        starts.insert(set.name, start);
        for other in set.dependencies() {
            let name = other.get("name").text();
            if awaits_end(other) {
                done_by.entry(name).and_modify(|stage| *stage = start.min(*stage)).or_insert(start);
            } else {
                needed_until.entry(name).and_modify(|stage| *stage = start.max(*stage)).or_insert(start);
            }
        }
    }

    let last = starts.values().copied().max().unwrap_or(0);
    let targets = workload.at(&["spec", "successPolicy", "targetReplicatedJobs"]);
    let stages = |set: &PodSet| {
        let start = starts.get(set.name).copied().unwrap_or(0);
        let must_end = !targets.is_set() || targets.items().any(|target| target.text() == set.name);
        let end = match done_by.get(set.name) {
            Some(stage) => stage.saturating_sub(1),
            None if must_end => needed_until.get(set.name).copied().unwrap_or(start),
            // Nothing waits for it to end, so it may be a server.
            None => last,
        };
        start..=end.max(start)
    };
    sets.iter().map(stages).collect()
}

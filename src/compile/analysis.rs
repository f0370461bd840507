//! What a compilation keeps of a spec for an editor. All of it but the workload survives errors.

use std::iter;
use std::sync::Arc;

use super::cluster::queue_objects;
use crate::base::source::Span;
use crate::document::{Found, Link, Node, covers};
use crate::ir::{Cluster, Group, Hosts, Queue, Workload};
use crate::quota;

/// In a sweep, all but `later_runs` describes the first run.
pub struct Analysis {
    /// All layers merged, with expressions filled in. A value that could not be read is broken, and unknown keys stay.
    pub document: Node,
    pub links: Vec<Link>,
    /// Empty if the spec has none, or if a value in it could not be read.
    pub cluster: Arc<Cluster>,
    /// What the spec resolves to, if its objects are valid. It may still be over quota.
    pub workload: Option<Box<Workload>>,
    /// The key `sweep`, if the spec has runs.
    pub sweep: Option<Span>,
    pub later_runs: Vec<LaterRun>,
}

/// The little that is kept of each run after the first.
pub struct LaterRun {
    /// Without `[cluster]`, unless that differs from the first run's.
    document: Node,
    /// By the group's name.
    hosts: Vec<(String, Hosts)>,
}

impl Analysis {
    pub(super) fn add_run(&mut self, run: Self) {
        let Self { mut document, cluster, workload, .. } = run;
        if Arc::ptr_eq(&cluster, &self.cluster)
            && let Some(table) = document.table_mut()
        {
            table.shift_remove("cluster");
        }
        let groups = workload.into_iter().flat_map(|workload| workload.groups);
        let hosts = groups.map(|group| (group.name.value, group.hosts)).collect();
        self.later_runs.push(LaterRun { document, hosts });
    }

    /// The tree of each run. A spec without a sweep has one.
    pub fn documents(&self) -> impl Iterator<Item = &Node> {
        iter::once(&self.document).chain(self.later_runs.iter().map(|run| &run.document))
    }

    /// The hosts that one of the workload's groups has in each valid run.
    pub fn hosts_of<'a>(&'a self, group: &'a Group) -> impl Iterator<Item = &'a Hosts> {
        let later = self.later_runs.iter().flat_map(|run| &run.hosts).filter(|(name, _)| *name == *group.name);
        iter::once(&group.hosts).chain(later.map(|(_, hosts)| hosts))
    }

    /// The key or value under a cursor, which is an empty span.
    pub fn key_at(&self, cursor: Span) -> Option<Found<'_>> {
        // A variable's own place also covers each copy that an expression made of it.
        self.document.find(cursor).into_iter().min_by_key(|found| found.path.first() != Some(&"vars"))
    }

    /// The links that start under a cursor. A key can both override another and name something.
    pub fn links_at(&self, cursor: Span) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(move |link| covers(link.from, cursor))
    }

    /// What one of the cluster's queues could admit in each pool; see [`quota::room`].
    pub fn room(&self, queue: &Queue) -> Vec<(String, String)> {
        quota::room(&self.cluster, &queue_objects(&self.cluster), &queue.name)
    }
}

#[cfg(test)]
mod tests;

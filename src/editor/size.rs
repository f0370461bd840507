//! How large a job or a pool is, in words.

use std::collections::HashSet;

use super::workspace::View;
use crate::base::source::{At, Span};
use crate::base::wording::counted;
use crate::compile::Analysis;
use crate::hardware::{GPU_RESOURCE, Row};
use crate::ir::{Group, Hosts, Pool};

/// The size of each group, pool and sweep. Each has an offset: the end of the line in this buffer that best explains it.
pub fn hints(view: View<'_>) -> Vec<(usize, String)> {
    let Some(analysis) = view.analysis() else { return Vec::new() };
    let line_end = |spans: &[Span]| {
        let end = spans.iter().find(|span| view.holds(**span))?.range().end;
        Some(end + view.text.get(end..)?.find(['\r', '\n']).unwrap_or(view.text.len() - end))
    };
    let group_hint = |group: &Group| {
        let Hosts { hardware, units, replicas, .. } = &group.hosts;
        let offset = if group.is_named {
            line_end(&[group.name.span])
        } else {
            // A value that is only a default has an empty span, and no line.
            let stated = [units.span, hardware.span, replicas.span, analysis.workload.as_ref()?.name.span];
            line_end(&Vec::from_iter(stated.into_iter().filter(|span| !span.range().is_empty())))
        };
        Some((offset?, in_all_runs(analysis, group)))
    };
    let groups = analysis.workload.iter().flat_map(|workload| &workload.groups).filter_map(group_hint);
    let pool_hint = |pool: &Pool| Some((line_end(&[pool.flavor.name.span])?, of_pool(pool)?));
    let mut hints: Vec<_> = groups.chain(analysis.cluster.pools.iter().filter_map(pool_hint)).collect();
    if let Some(offset) = line_end(analysis.sweep.as_slice()) {
        hints.push((offset, counted(analysis.documents().count(), "run")));
    }
    hints
}

/// A group's size, or its largest if the runs of a sweep differ.
fn in_all_runs(analysis: &Analysis, group: &Group) -> String {
    let sizes: HashSet<String> = analysis.hosts_of(group).map(of_hosts).collect();
    let largest = analysis.hosts_of(group).max_by_key(|hosts| (total_chips(hosts), total_hosts(hosts)));
    let largest = of_hosts(largest.unwrap_or(&group.hosts));
    if sizes.len() == 1 { largest } else { format!("{} sizes, up to {largest}", sizes.len()) }
}

fn total_hosts(hosts: &Hosts) -> u64 {
    u64::from(*hosts.replicas) * u64::from(hosts.count())
}

fn total_chips(hosts: &Hosts) -> u64 {
    u64::from(*hosts.replicas).saturating_mul(hosts.chips())
}

/// Such as `4 slices of v6e 4x4: 16 hosts, 64 chips`.
pub fn of_hosts(hosts: &Hosts) -> String {
    let (replicas, count, chips) = (*hosts.replicas, total_hosts(hosts), total_chips(hosts));
    let unit = counted(hosts.units, if hosts.is_tpu() { "slice" } else { "node" });
    let mut size = format!("{unit} of {}", hosts.hardware);
    if replicas != 1 {
        size = format!("{replicas} replicas × {size}");
    }
    if hosts.is_tpu() {
        format!("{size}: {}, {}", counted(count, "host"), counted(chips, "chip"))
    } else if let Some(resource) = hosts.hardware.resource() {
        format!("{size}: {}", counted(chips, if resource == GPU_RESOURCE { "GPU" } else { "chip" }))
    } else {
        size
    }
}

/// `None` for a pool of unknown hardware or size.
pub fn of_pool(pool: &Pool) -> Option<String> {
    (pool.hardware().is_some() && pool.size().is_some()).then(|| of_hosts(&pool.hosts))
}

pub fn of_row(row: &Row) -> String {
    of_hosts(&Hosts::one(At::new(row.hardware, Span::default())))
}

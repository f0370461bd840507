//! A sweep: one table of its runs, and how many of them fit their queue at once.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::base::wording::{columns, counted, quoted};
use crate::compile::{BuiltWorkload, Compilation, CompiledSpec, at_once};
use crate::quota::AtOnce;

pub fn describe(spec: &CompiledSpec, compilation: &Compilation) -> String {
    let workloads = compilation.workloads_of(spec);
    let mut lines = vec![format!("A sweep of {}\n", counted(workloads.len(), "run")), table(spec, workloads)];
    lines.extend(fits(spec, compilation));
    if workloads.len() > 1 {
        lines.push("The first run follows. `--set vars.NAME=VALUE` chooses another.".to_owned());
    }
    lines.join("\n") + "\n"
}

fn table(spec: &CompiledSpec, workloads: &[BuiltWorkload]) -> String {
    let values: Vec<Vec<(String, String)>> = spec.runs.iter().map(|run| run.values()).collect();
    let variables: IndexSet<&str> = values.iter().flatten().map(|(variable, _)| variable.as_str()).collect();
    let mut rows = vec![Vec::from_iter(["RUN"].iter().chain(&variables).chain(&["HARDWARE"]).map(|title| cell(title)))];
    for (built, values) in workloads.iter().zip(&values) {
        let values: HashMap<&str, &str> = values.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        let mut row = vec![built.workload.name.value.clone()];
        row.extend(variables.iter().map(|variable| cell(values.get(variable).unwrap_or(&"-"))));
        row.push(hardware(built));
        rows.push(row);
    }
    columns(&rows)
}

/// A value from the spec may be long, and hold a newline or an escape.
fn cell(text: &str) -> String {
    let shown = quoted(text);
    shown[1..shown.len() - 1].to_owned()
}

fn hardware(built: &BuiltWorkload) -> String {
    let hosts = built.workload.groups.iter().map(|group| &group.hosts);
    let borrowed = built.workload.pathways.iter().flat_map(|pathways| &pathways.loan).flat_map(|loan| &loan.slices);
    Vec::from_iter(hosts.chain(borrowed).map(|hosts| format!("{} x {}", hosts.units, hosts.hardware))).join(", ")
}

/// A line for each queue, and one for the runs whose queue pwc knows nothing of.
fn fits(spec: &CompiledSpec, compilation: &Compilation) -> Vec<String> {
    let clusters = at_once(spec, compilation);
    let queues = || clusters.iter().flat_map(|cluster| &cluster.queues);
    let mut lines = Vec::new();
    for cluster in &clusters {
        for queue in &cluster.queues {
            if queues().filter(|other| other.queue == queue.queue).count() > 1 {
                lines.push(fit(&format!("With the `[cluster]` of {}", quoted(cluster.first)), queue));
            } else {
                lines.push(fit("On an idle cluster", queue));
            }
        }
    }
    if clusters.iter().any(|cluster| cluster.queues.len() > 1 && cluster.queues.iter().any(|queue| queue.borrows)) {
        lines.push("Each queue is counted as if the others were empty, so together they may borrow less.".to_owned());
    }

    let workloads = compilation.workloads_of(spec);
    let uncounted = workloads.len() - queues().map(|queue| queue.submitted).sum::<usize>();
    if lines.is_empty() {
        lines.push(match workloads.iter().find_map(|built| built.workload.queue.as_ref()) {
            Some(queue) => {
                format!("With the quota of queue {} in `[cluster]`, this says how many fit at once.", quoted(queue))
            }
            None => "They name no `queue`, so all start at once.".to_owned(),
        });
    } else if uncounted > 0 {
        lines.push(format!("That leaves out {}, for which no queue's quota is known.", counted(uncounted, "run")));
    }
    lines
}

fn fit(place: &str, AtOnce { queue, submitted, admitted, borrows }: &AtOnce) -> String {
    let how = if *borrows { ", by borrowing" } else { "" };
    let rest = if admitted < submitted { " The others wait their turn." } else { "" };
    format!("{place}, queue {} fits {admitted} of {} at once{how}.{rest}", quoted(queue), counted(submitted, "run"))
}

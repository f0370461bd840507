//! `[sweep]`: one spec becomes a run for each combination of its axes' values.

mod axis;
mod pins;
mod run;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use pins::Pins;
pub use run::Run;

use super::interpolate::variables_read;
use super::{Level, Node, Table, Value, merge};
use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::base::source::{At, Span};
use crate::base::wording::{quoted, suggest};
use axis::{Axis, Choice};

/// Hexadecimal digits in a default `run_id`.
const ID_DIGITS: usize = 6;

/// Takes `sweep` out of a merged document, which must still hold its expressions, and returns its runs.
/// Without any, the document is compiled once, as it is left: after a mistake, with the axes' variables broken.
pub fn runs(document: &mut Node, pins: &Pins, is_base: bool, sink: &mut Sink) -> Vec<Run> {
    let Some(sweep) = document.table_mut().and_then(|table| table.shift_remove("sweep")) else {
        return Vec::new();
    };
    let Some(table) = sweep.table() else {
        if !sweep.is_broken() {
            sink.report(codes::WRONG_TYPE, sweep.span, format!("`sweep` takes a table, not {}", sweep.value.kind()))
                .help("give each variable a list of values: `sweep.seed = [0, 1]`");
        }
        set(document, Table::from_iter([("vars".into(), Node { value: Value::Broken, ..sweep })]));
        return Vec::new();
    };

    let is_intact = !sink.has_errors();
    let axes: Vec<Option<Axis>> = table.iter().map(|(name, node)| Axis::read(name, node, is_intact, sink)).collect();
    let axes: Option<Vec<Axis>> = axes.into_iter().collect();
    // A base's axes are read by the specs that extend it, and a line that could not be parsed may read any.
    if !is_base && !sink.has_errors() {
        warn_of_unread(table, document, sink);
    }

    let runs = axes.and_then(|axes| combine(&axes, pins, sweep.key, sink));
    runs.unwrap_or_else(|| {
        let broken = table.iter().map(|(name, node)| (name.clone(), Node { value: Value::Broken, ..node.clone() }));
        set_variables(document, broken.collect(), sweep.key);
        Vec::new()
    })
}

/// Gives the document the variables of one run, and its `run_id` unless it has one.
pub fn enter(document: &mut Node, run: &Run) {
    set_variables(document, run.variables(), run.id.span);
    if let Some(table) = document.table_mut() {
        table.entry("run_id".into()).or_insert_with(|| Node::new(Value::Text(run.id.as_str().into()), run.id.span));
    }
}

fn set_variables(document: &mut Node, variables: Table, cause: Span) {
    // A `vars` that is no table stays, to be reported.
    if document.get("vars").is_none_or(|vars| vars.table().is_some()) {
        set(document, Table::from_iter([("vars".into(), Node::new(Value::from(variables), cause))]));
    }
}

fn set(document: &mut Node, keys: Table) {
    if let Some(table) = document.table_mut() {
        merge(table, keys, Level::Keys);
    }
}

/// `key` is that of `sweep`.
fn combine(axes: &[Axis], pins: &Pins, key: Span, sink: &mut Sink) -> Option<Vec<Run>> {
    if axes.is_empty() {
        return Some(Vec::new());
    }
    let pinned: Vec<Axis> = axes.iter().map(|axis| axis.pinned(pins.get(&axis.name))).collect();
    let Some(combinations) = product(&pinned) else {
        let sizes = pinned.iter().map(|axis| axis.choices.len()).filter(|&size| size > 1).take(limits::NESTING);
        let sizes: Vec<String> = sizes.map(|size| size.to_string()).collect();
        sink.report(codes::LIMIT_EXCEEDED, key, format!("a sweep may have {} runs", limits::RUNS))
            .label(format!("this one has {}", sizes.join(" x ")))
            .help("drop values, vary some together in a list of tables, or pin an axis with `--set vars.NAME=VALUE`");
        return None;
    };

    // Among 1,000 runs, two share their first digits about one time in thirty. Both then take twice as many, so that
    // neither inherits the other's checkpoints. The runs that a pin leaves out count too, so that it renames none.
    let digests: Vec<String> = combinations.iter().map(|choices| run::digest(choices)).collect();
    let mut all: HashSet<String> = digests.iter().cloned().collect();
    if axes.iter().any(|axis| pins.get(&axis.name).is_some()) {
        all.extend(product(axes).iter().flatten().map(|choices| run::digest(choices)));
    }
    let mut holders = HashMap::<&str, usize>::new();
    for digest in &all {
        *holders.entry(&digest[..ID_DIGITS]).or_default() += 1;
    }
    let id = |digest: &str| {
        let digits = if holders[&digest[..ID_DIGITS]] == 1 { ID_DIGITS } else { 2 * ID_DIGITS };
        At::new(digest[..digits].to_owned(), key)
    };
    Some(combinations.into_iter().zip(&digests).map(|(choices, digest)| Run::new(id(digest), choices)).collect())
}

/// Every combination, with the last axis varying fastest. `None` if there are too many.
fn product(axes: &[Axis]) -> Option<Vec<Vec<Arc<Choice>>>> {
    let count = axes.iter().map(|axis| axis.choices.len()).fold(1, usize::saturating_mul);
    let combination = |index: usize| {
        let mut stride = count;
        let choose = |axis: &Axis| {
            stride /= axis.choices.len();
            Arc::clone(&axis.choices[index / stride % axis.choices.len()])
        };
        axes.iter().map(choose).collect()
    };
    (count <= limits::RUNS).then(|| (0..count).map(combination).collect())
}

fn warn_of_unread(axes: &Table, document: &Node, sink: &mut Sink) {
    let reads = variables_read(document);
    // `vars` alone, as in `vars[name]`, may read any of them.
    if reads.iter().any(|path| *path == ["vars"]) {
        return;
    }
    let read: Vec<&str> = reads.iter().filter_map(|path| path.get(1).copied()).collect();
    let is_read: HashSet<&str> = read.iter().copied().collect();
    for (name, node) in axes.iter().filter(|(name, _)| !is_read.contains(name.as_str())).take(limits::MISTAKES) {
        let others = read.iter().copied().filter(|other| !axes.contains_key(*other)).take(limits::SUGGESTIONS);
        let help = suggest(name, others).unwrap_or_else(|| {
            let read = if name.contains('-') { format!("vars['{name}']") } else { format!("vars.{name}") };
            format!(
                "an axis only sets a variable; write {} where its value belongs",
                quoted(&format!("${{{{ {read} }}}}"))
            )
            .into()
        });
        sink.report(codes::UNREAD_AXIS, node.key, format!("nothing reads the axis {}", quoted(name)))
            .label("its runs differ only in name")
            .help(help);
    }
}

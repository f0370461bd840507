//! Rules about one field, or the fields of one table: what is required, and which values each takes.
//!
//! A table's rules are found by its own name and its parent's, so the walk costs only what the object holds.

mod pod;
mod rule;
mod scheduling;
mod syntax;
mod volumes;
mod workload;

pub use scheduling::TAINT_EFFECTS;

use crate::base::diagnostic::Sink;
use crate::base::json::json;
use crate::k8s::Kind;
use crate::k8s::view::Cursor;
use rule::Rule;

pub fn check(node: Cursor, sink: &mut Sink) {
    node.walk(&mut |table| check_table(table, sink));
}

/// Without the tables that it holds.
pub fn check_table(table: Cursor, sink: &mut Sink) {
    rules(table).for_each(|rule| rule::apply(rule, table, sink));
}

/// The words that a field takes, by its path in an object, without list items. Empty if it is not limited to a few.
pub fn choices(kind: Kind, path: &[&str]) -> &'static [&'static str] {
    let Some((field, table)) = path.split_last() else { return &[] };
    // The rules know the spec of a pod, and that of a Job, by a field that it holds.
    let pod = json!({ "spec": { "containers": [] } });
    let outline = json!({ "kind": kind.name(), "spec": {
        "replicatedJobs": { "template": { "spec": { "template": pod } } },
        "leaderWorkerTemplate": { "leaderTemplate": pod, "workerTemplate": pod },
    } });
    let choices = rules(Cursor::of(&outline).at(table)).find_map(|rule| match rule {
        Rule::Choice(name, words) if name == field => Some(*words),
        _ => None,
    });
    choices.unwrap_or_default()
}

fn rules(table: Cursor) -> impl Iterator<Item = &'static Rule> {
    [pod::rules, volumes::rules, scheduling::rules, workload::rules].into_iter().flat_map(move |rules| rules(table))
}

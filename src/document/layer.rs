//! A spec is a stack of layers: the files that it extends, its own file, and then the `--set` flags.

use std::sync::Arc;

use super::interpolate::may_use_variables;
use super::sweep::Pins;
use super::{Level, Node, Table, Value, flag, flag_variables, merge, requires, unset};
use crate::base::diagnostic::{Sink, codes};
use crate::base::source::{SourceMap, Span};

/// One parsed file.
#[derive(Clone)]
pub struct Layer {
    /// Without `extends`, `partial` and `requires_pwc`, which speak of this file alone.
    keys: Table,
    pub span: Span,
    completeness: Completeness,
    pub extends: Vec<Node>,
    pub weight: usize,
    /// The part of `weight` that is its `[cluster]`.
    pub cluster_weight: usize,
    is_cluster_plain: bool,
}

/// The layers of one spec, lowest first. Specs that share a base share its layer.
#[derive(Default)]
pub struct Stack {
    pub bases: Vec<Arc<Layer>>,
    /// `None` if the spec's own file cannot be read.
    pub own: Option<Layer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    Whole,
    /// A base, which may use variables that only its children define. The span is that of `partial`.
    Partial(Span),
}

/// A stack, merged into one tree.
#[derive(Clone)]
pub struct Layered {
    pub document: Node,
    pub completeness: Completeness,
    pub pins: Pins,
    /// Whether its `[cluster]` is known to hold no expression, so that each spec need not search that shared table.
    pub is_cluster_plain: bool,
}

impl Layer {
    pub fn of_file(mut file: Node, sink: &mut Sink) -> Option<Self> {
        let (weight, cluster_weight) = (file.weight(), file.get("cluster").map_or(0, Node::weight));
        let mut keys = std::mem::take(file.table_mut()?);
        if let Some(oldest) = keys.shift_remove(requires::KEY) {
            requires::check(&oldest, sink);
        }
        if sink.has(codes::PWC_TOO_OLD) {
            return None;
        }
        let completeness = match keys.shift_remove("partial") {
            Some(Node { value: Value::Boolean(true), key, .. }) => Completeness::Partial(key),
            Some(Node { value: Value::Boolean(false) | Value::Broken, .. }) | None => Completeness::Whole,
            Some(other) => {
                let message = format!("`partial` takes `true` or `false`, not {}", other.value.kind());
                sink.report(codes::WRONG_TYPE, other.span, message).help("write `partial = true`");
                Completeness::Whole
            }
        };
        let extends = keys.shift_remove("extends").map(Node::into_items).unwrap_or_default();
        let is_cluster_plain = has_plain_cluster(&keys);
        Some(Self { keys, span: file.span, completeness, extends, weight, cluster_weight, is_cluster_plain })
    }

    /// A top-level key that `is_known` refuses, unless the file says that it is a base.
    pub fn foreign_key(&self, is_known: fn(&str) -> bool) -> Option<Span> {
        if self.completeness != Completeness::Whole {
            return None;
        }
        self.keys.iter().find(|(key, _)| !is_known(key)).map(|(_, node)| node.key)
    }
}

impl Stack {
    /// The most that the merged tree can weigh, as [`Node::weight`] counts.
    pub fn weight(&self) -> usize {
        self.bases.iter().map(Arc::as_ref).chain(&self.own).map(|layer| layer.weight).sum()
    }

    /// The entries of every layer's `unset`, which merging uses up.
    pub fn unsets(&self, flags: &[Table]) -> Vec<Node> {
        let layers = self.bases.iter().map(Arc::as_ref).chain(&self.own).map(|layer| &layer.keys).chain(flags);
        layers.filter_map(|keys| keys.get("unset").cloned()).flat_map(Node::into_items).collect()
    }

    pub fn merge(self, flags: &[Table], sink: &mut Sink) -> Option<Layered> {
        // The other layers may well use keys of that newer release too.
        if sink.has(codes::PWC_TOO_OLD) {
            return None;
        }
        // What an `unset` names may be in a part that could not be read.
        let sink = if sink.has_errors() { &mut Sink::default() } else { sink };
        let (mut merged, mut pins) = (Table::default(), Pins::default());
        for base in &self.bases {
            apply(&mut merged, &mut pins, base.keys.clone(), sink);
        }
        let own = self.own?;
        let is_cluster_plain = own.is_cluster_plain
            && self.bases.iter().all(|base| base.is_cluster_plain)
            && flags.iter().all(has_plain_cluster);
        apply(&mut merged, &mut pins, own.keys, sink);
        let (mut flags, mut undeclared) = (flags.to_vec(), Vec::new());
        for flag in &mut flags {
            flag_variables::read(flag, &merged, &mut undeclared);
        }
        for flag in flags {
            apply(&mut merged, &mut pins, flag, sink);
        }
        let document = Node::new(Value::from(merged), own.span);
        flag_variables::warn_of_unread(undeclared, &document, sink);
        Some(Layered { document, completeness: own.completeness, pins, is_cluster_plain })
    }
}

/// The keys that each `--set KEY=VALUE` sets.
pub fn flags(assignments: &[String], sources: &mut SourceMap, sink: &mut Sink) -> Vec<Table> {
    let flags: Vec<Table> = assignments.iter().filter_map(|text| flag::parse(text, sources, sink)).collect();
    for flag in &flags {
        if let Some((key, node)) =
            ["extends", "partial", requires::KEY].into_iter().find_map(|key| flag.get_key_value(key))
        {
            sink.report(codes::UNKNOWN_KEY, node.key, format!("`{key}` cannot be set by a flag"))
                .help("write it in the spec itself");
        }
    }
    flags
}

fn has_plain_cluster(keys: &Table) -> bool {
    !keys.get("cluster").is_some_and(may_use_variables)
}

/// A layer's `unset` acts on what is there already, before its own keys.
fn apply(merged: &mut Table, pins: &mut Pins, mut keys: Table, sink: &mut Sink) {
    if let Some(paths) = keys.shift_remove("unset") {
        unset(merged, &paths, sink);
    }
    pins.learn(merged, &keys, sink);
    merge(merged, keys, Level::Keys);
}

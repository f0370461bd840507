//! Finds the specs that have the same `[cluster]`, so that it is compiled once.

use std::sync::Arc;

use super::cluster::CompiledCluster;
use crate::base::parallel;
use crate::base::source::SourceMap;
use crate::document::{Node, Value};

/// The clusters of the latest batch of specs, which the next batch is likely to have too.
#[derive(Default)]
pub struct ClusterCache(Vec<(Node, Arc<CompiledCluster>)>);

impl ClusterCache {
    /// Takes the value of `cluster` in each spec of a batch, and gives the compiled cluster of each.
    pub fn compile<'a>(
        &mut self,
        tables: impl Iterator<Item = Option<&'a Node>>,
        sources: &SourceMap,
    ) -> Vec<Arc<CompiledCluster>> {
        let mut distinct = Vec::new();
        let indexes: Vec<Option<usize>> = tables.map(|table| Some(insert(&mut distinct, table?))).collect();
        self.0 = parallel::map(distinct, |table| match self.0.iter().find(|(known, _)| are_identical(known, table)) {
            Some(entry) => entry.clone(),
            None => (table.clone(), Arc::new(CompiledCluster::new(table.clone(), sources))),
        });
        let empty = Arc::default();
        indexes.into_iter().map(|index| Arc::clone(index.map_or(&empty, |index| &self.0[index].1))).collect()
    }
}

/// The index of `table`, which is added if it is new.
fn insert<'a>(distinct: &mut Vec<&'a Node>, table: &'a Node) -> usize {
    distinct.iter().position(|known| are_identical(known, table)).unwrap_or_else(|| {
        distinct.push(table);
        distinct.len() - 1
    })
}

/// The same values give the same objects. They must also come from the same places, for diagnostics to be the same.
fn are_identical(one: &Node, other: &Node) -> bool {
    if (one.span, one.key, &one.as_text) != (other.span, other.key, &other.as_text) {
        return false;
    }
    match (&one.value, &other.value) {
        (Value::Table(one), Value::Table(other)) => {
            Arc::ptr_eq(one, other)
                || (one.keys().eq(other.keys()) && one.values().zip(other.values()).all(|(a, b)| are_identical(a, b)))
        }
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| are_identical(a, b))
        }
        (Value::Text(one), Value::Text(other)) => one == other,
        (Value::Float(one), Value::Float(other)) => one == other,
        (Value::Integer(one), Value::Integer(other)) => one == other,
        (Value::Boolean(one), Value::Boolean(other)) => one == other,
        (Value::Broken, Value::Broken) => true,
        _ => false,
    }
}

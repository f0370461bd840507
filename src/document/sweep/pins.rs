//! A variable that a later layer or a flag sets pins the axis of its name.

use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::document::{Level, Node, Table, merge};

#[derive(Clone, Default)]
pub struct Pins(Table);

impl Pins {
    /// Notes what `layer` pins. `below` holds the layers before it, less what it unsets.
    pub fn learn(&mut self, below: &Table, layer: &Table, sink: &mut Sink) {
        let entry = |keys: &Table, table: &str, name: &str| keys.get(table)?.get(name).map(|node| node.key);
        self.0.retain(|name, _| entry(below, "vars", name).is_some() && entry(layer, "sweep", name).is_none());
        for (name, variable) in layer.get("vars").and_then(Node::table).into_iter().flatten() {
            match entry(layer, "sweep", name) {
                // A table holds the defaults of the axis's tables.
                Some(_) if variable.table().is_some() => {}
                Some(axis) => {
                    sink.report(
                        codes::SWEPT_VARIABLE,
                        variable.key,
                        format!("no run has this value of {}", quoted(name)),
                    )
                    .also(axis, "this axis replaces it")
                    .help("delete it; `--set vars.NAME=VALUE` pins an axis to one value");
                }
                None if entry(below, "sweep", name).is_some() => {
                    merge(&mut self.0, Table::from_iter([(name.clone(), variable.clone())]), Level::Raw);
                }
                None => {}
            }
        }
    }

    pub fn get(&self, axis: &str) -> Option<&Node> {
        self.0.get(axis)
    }
}

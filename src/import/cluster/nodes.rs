//! What Nodes tell of a flavor's hosts.

use super::amounts::amount;
use crate::base::json::{Value, json};
use crate::base::units::Quantity;
use crate::hardware::{GPU_RESOURCE, INSTANCE_TYPE_LABEL, TPU_RESOURCE};
use crate::import::json::{common, entries, put};
use crate::ir::{CPU, MEMORY, STORAGE};
use crate::k8s::view::Cursor;

/// Nodes that are all of one kind.
pub struct Alike<'a> {
    nodes: Vec<&'a Value>,
    pub machine_type: Option<&'a str>,
    /// The resource that counts their chips, and how many one has.
    pub chips: Option<(&'static str, u32)>,
}

impl<'a> Alike<'a> {
    /// The nodes with these labels. `None` if there are none, or if they differ.
    pub fn among(nodes: &'a [Value], labels: &Value) -> Option<Self> {
        let has_labels = |node: &&Value| entries(labels).all(|(key, value)| node["metadata"]["labels"][key] == *value);
        let nodes: Vec<&Value> = nodes.iter().filter(has_labels).collect();
        let kind = |node: &&'a Value| {
            let count = |name| Some((name, u32::try_from(allocatable(node, name)?.units()).ok().filter(|n| *n > 0)?));
            let chips = [TPU_RESOURCE, GPU_RESOURCE].into_iter().find_map(count);
            (node["metadata"]["labels"][INSTANCE_TYPE_LABEL].as_str(), chips, allocatable(node, CPU))
        };
        // A Node without a status says nothing of its chips.
        let (machine_type, chips, _) = common(nodes.iter().map(kind)).filter(|(.., cpu)| cpu.is_some())?;
        Some(Self { nodes, machine_type, chips })
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// What pods can request of one, besides chips. Like machines differ by a little memory, and the largest counts.
    pub fn resources(&self) -> Value {
        let mut resources = json!({});
        for name in [CPU, MEMORY, STORAGE] {
            let most = self.nodes.iter().filter_map(|node| allocatable(node, name)).max();
            put(&mut resources, &[name], most.map(|most| amount(name, most)));
        }
        resources
    }
}

fn allocatable(node: &Value, resource: &str) -> Option<Quantity> {
    Cursor::of(node).at(&["status", "allocatable", resource]).quantity()
}

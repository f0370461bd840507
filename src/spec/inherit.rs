//! What each group, leader and head ends up with. Roles inherit through the same merge as layers.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

use super::{ContainerKeys, HardwareKeys, PodKeys, ProgramKeys, RoleKeys, ServingKeys, Spec};
use crate::base::diagnostic::Sink;
use crate::base::limits;
use crate::base::source::{At, Span};
use crate::document::{self, Level, Node, Table, Value, keys_of};

/// Pod keys that describe the workers' nodes, and so skip a Pathways head.
pub const WORKERS_ONLY: [&str; 5] = ["node_selector", "avoid_nodes", "tolerations", "place", "patch"];

pub struct Roles<'a> {
    pub top: Declared<'a>,
    /// Never empty: without `[groups]` there is one, `worker`.
    pub groups: Vec<MergedGroup<'a>>,
    /// The head's pod keys, under Pathways.
    pub head: Option<(Box<PodKeys>, Declared<'a>)>,
}

/// A group, with all that it inherits.
pub struct MergedGroup<'a> {
    pub name: At<String>,
    pub keys: Cow<'a, RoleKeys>,
    pub declared: Declared<'a>,
    /// The leader's keys, where they differ from the group's.
    pub leader: Option<Box<ProgramKeys>>,
}

/// The keys that a table holds itself, before it inherits.
#[derive(Clone, Copy, Default)]
pub struct Declared<'a>(Option<&'a Node>);

impl<'a> Declared<'a> {
    pub fn get(self, key: &str) -> Self {
        Self(self.0.and_then(|table| table.get(key)))
    }

    /// The span of this table. For the top level, the start of the file.
    pub fn span(self) -> Span {
        self.0.map(|node| node.span).unwrap_or_default()
    }

    /// The span of this table's key.
    pub fn key(self) -> Option<Span> {
        self.0.map(|node| node.key)
    }

    pub fn is_table(self) -> bool {
        self.0.and_then(Node::table).is_some()
    }

    /// Each of `names` that is written here.
    pub fn among(self, names: &'a [&'a str]) -> impl Iterator<Item = At<&'a str>> {
        let written = self.0.and_then(Node::table).into_iter().flatten();
        written.filter(|(key, _)| names.contains(&key.as_str())).map(|(key, node)| At::new(key.as_str(), node.key))
    }

    /// Each key of the main container that is written here.
    pub fn container_keys(self) -> impl Iterator<Item = At<&'a str>> {
        let patch = self.get("patch").get("container").key().map(|span| At::new("patch.container", span));
        self.among(keys_of::<ContainerKeys>()).chain(self.among(&["container_name"])).chain(patch)
    }
}

impl<'a> Roles<'a> {
    /// The top level and each group, as they are written.
    pub fn tables(&self) -> impl Iterator<Item = Declared<'a>> {
        self.groups.iter().map(|role| role.declared).chain([self.top])
    }

    /// Those tables, with their leaders and the head: wherever a pod key may be written.
    pub fn pod_tables(&self) -> impl Iterator<Item = Declared<'a>> {
        self.tables().flat_map(|table| [table, table.get("leader"), table.get("head")])
    }

    /// `document` must have been read as `spec`, which leaves no value in it that does not fit.
    pub fn new(spec: &'a Spec, document: &'a Node, sink: &mut Sink) -> Option<Self> {
        let top = Declared(Some(document));
        let mut groups = Vec::new();
        for name in spec.groups.keys() {
            let declared = top.get("groups").get(name);
            let table = inherit(inheritable(document), declared.0?, sink);
            let leader = leader_of(&table, sink);
            groups.push(MergedGroup { name: name.clone(), keys: Cow::Owned(retype(table)?), declared, leader });
        }
        if groups.is_empty() {
            let anchor = spec.workload.name.as_ref().map_or(document.span, |name| name.span);
            let leader = if spec.role.leader.is_some() { leader_of(&inheritable(document), sink) } else { None };
            let name = At::new("worker".to_owned(), anchor);
            groups.push(MergedGroup { name, keys: Cow::Borrowed(&spec.role), declared: Declared::default(), leader });
        }

        let head =
            if spec.pathways.is_some() { Some((retype(head_of(document, sink))?, top.get("head"))) } else { None };
        Some(Self { top, groups, head })
    }
}

/// The table of each group, leader and head, once it has inherited. `document` need not be valid.
pub fn merged_roles(document: &Node) -> Vec<Node> {
    let sink = &mut Sink::default();
    let groups = document.get("groups").and_then(Node::table).into_iter().flat_map(Table::values);
    let mut tables = vec![inheritable(document)];
    let most = limits::EXPANDED_BYTES / document.weight_without_cluster();
    tables.extend(groups.take(most).map(|group| inherit(inheritable(document), group, sink)));
    let leaders = tables.iter().filter_map(|group| Some(inherit(group.clone(), group.get("leader")?, sink)));
    tables.extend(leaders.collect::<Vec<_>>());
    tables.push(head_of(document, sink));
    tables.into_iter().map(|table| Node::new(Value::from(table), document.span)).collect()
}

/// What a group inherits.
pub(super) fn inheritable(document: &Node) -> Table {
    let (container, pod) = (keys_of::<ContainerKeys>(), keys_of::<PodKeys>());
    let (hardware, serving) = (keys_of::<HardwareKeys>(), keys_of::<ServingKeys>());
    entries_among(document, &[container, pod, hardware, serving, keys_of::<ProgramKeys>(), keys_of::<RoleKeys>()])
}

fn entries_among(document: &Node, names: &[&[&str]]) -> Table {
    let entries = document.table().into_iter().flatten();
    let entries = entries.filter(|(key, _)| names.iter().any(|names| names.contains(&key.as_str())));
    entries.map(|(key, node)| (key.clone(), node.clone())).collect()
}

fn head_of(document: &Node, sink: &mut Sink) -> Table {
    let mut table = entries_among(document, &[keys_of::<PodKeys>()]);
    table.retain(|key, _| !WORKERS_ONLY.contains(&key.as_str()));
    match document.get("head") {
        Some(own) => inherit(table, own, sink),
        None => table,
    }
}

fn leader_of(group: &Table, sink: &mut Sink) -> Option<Box<ProgramKeys>> {
    let own = group.get("leader")?;
    retype(inherit(group.clone(), own, sink))
}

pub(super) fn inherit(mut inherited: Table, own: &Node, sink: &mut Sink) -> Table {
    let mut own = own.table().cloned().unwrap_or_default();
    if let Some(paths) = own.shift_remove("unset") {
        document::unset(&mut inherited, &paths, sink);
    }
    // Keys that describe the inherited accelerator, or the inherited command, do not fit a new one.
    if own.contains_key("accelerator") {
        inherited.retain(|key, _| key == "replicas" || !keys_of::<HardwareKeys>().contains(&key.as_str()));
    }
    if own.contains_key("command") {
        inherited.shift_remove("args");
        inherited.shift_remove("flags");
    }
    document::merge(&mut inherited, own, Level::Keys);
    inherited
}

/// Every value has been judged where it was written, and keys that are not `T`'s are meant for others.
fn retype<T: DeserializeOwned>(table: Table) -> Option<T> {
    document::read_part(&Node::new(Value::from(table), Span::default()))
}

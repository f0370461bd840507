//! Links from the names that a spec uses to where it defines them, and from a key to the one that it replaced.

use std::collections::HashSet;

use super::inherit;
use super::unknown::split_role;
use crate::base::source::Span;
use crate::document::{Link, LinkKind, Node, Value};

/// The links in a merged tree, which need not be valid.
pub fn links(document: &Node) -> Vec<Link> {
    let mut links = Vec::new();
    document.visit(&mut |path, node| {
        if let Some((kind, from, definition)) = reference(document, path, node) {
            links.push(Link { kind, from, to: definition.key, value: Some(definition.span) });
        }
    });
    let roles = inherit::merged_roles(document);
    for tree in std::iter::once(document).chain(&roles) {
        tree.visit(&mut |_, node| {
            if let Some(old) = node.replaced {
                links.push(Link { kind: LinkKind::Override, from: node.key, to: old.key, value: Some(old.span) });
            }
        });
    }
    let mut seen = HashSet::new();
    links.retain(|link| seen.insert(*link));
    links
}

/// What the key or the value at `path` names, if that is defined: its kind, the name's span and the definition.
fn reference<'a>(document: &'a Node, path: &[&str], node: &Node) -> Option<(LinkKind, Span, &'a Node)> {
    let in_cluster = |table| document.get("cluster")?.get(table);
    let group = |name| document.get("groups")?.get(name);
    let (role, own) = split_role(path);
    Some(match (path, own) {
        (["queue"], _) => (LinkKind::Queue, node.span, queue(in_cluster("queues")?, node.text()?)?),
        (["workload_priority"], _) => {
            (LinkKind::Priority, node.span, in_cluster("workload_priorities")?.get(node.text()?)?)
        }
        (["priority"], _) => {
            let (name, mut priorities) = (node.text()?.trim(), in_cluster("priorities")?.table()?.iter());
            (LinkKind::Priority, node.span, priorities.find(|(key, _)| key.eq_ignore_ascii_case(name))?.1)
        }
        (["cluster", "queues" | "cohorts", _, "quota", pool], _) => {
            (LinkKind::Pool, node.key, in_cluster("pools")?.get(pool)?)
        }
        (["groups", _, "depends_on", name], _) => (LinkKind::Group, node.key, group(name)?),
        (["done_when"], _) | (_, ["sidecars" | "init", _, "on"]) => (LinkKind::Group, node.span, group(node.text()?)?),
        (_, ["mounts", _, "on"]) => {
            let name = node.text()?;
            match container(document, role, name) {
                Some(container) => (LinkKind::Container, node.span, container),
                None => (LinkKind::Group, node.span, group(name)?),
            }
        }
        _ => return None,
    })
}

/// The first queue that has a LocalQueue of this name, or else the queue of this name.
fn queue<'a>(queues: &'a Node, name: &str) -> Option<&'a Node> {
    let is_named =
        |local: &Node| local.get("name").unwrap_or(local).text().and_then(|it| it.rsplit('/').next()) == Some(name);
    let has_it = |queue: &&Node| match queue.get("local_queues").map(|locals| &locals.value) {
        Some(Value::List(locals)) => locals.iter().any(is_named),
        _ => false,
    };
    queues.table()?.values().find(has_it).or(queues.get(name))
}

/// The sidecar or init container of this name that is declared nearest to the role at `role`.
fn container<'a>(document: &'a Node, role: &[&str], name: &str) -> Option<&'a Node> {
    (0..=role.len()).rev().find_map(|depth| {
        let table = document.at(&role[..depth])?;
        ["sidecars", "init"].iter().find_map(|kind| table.get(kind)?.get(name))
    })
}

//! What there is to say of the key or the value under the cursor: what the compiler worked out, then the docs.

use std::ops::Range;

use indexmap::IndexMap;

use super::markdown::code;
use super::runs::{self, as_toml};
use super::size;
use super::workspace::View;
use crate::base::diagnostic::codes;
use crate::base::wording::{FEW, counted};
use crate::compile::Analysis;
use crate::document::{self, Found, Link, LinkKind, Node};
use crate::fix::{Slot, SlotKind};
use crate::ir::{Group, Queue};
use crate::spec::HardwareKeys;

/// Markdown, and the bytes that it is about.
pub fn hover(view: View<'_>, offset: usize) -> Option<(String, Range<usize>)> {
    let slot = Slot::at(view.text, offset).filter(|slot| !slot.token.is_empty())?;
    let word = view.text[slot.token.clone()].trim_matches(['"', '\'']);
    let mut path = slot.keys();
    let is_key = matches!(slot.kind, SlotKind::Key | SlotKind::Header);
    if is_key {
        path.push(word);
    }

    let mut parts = Vec::new();
    if let Some(analysis) = view.analysis() {
        parts.extend(analysis.links_at(view.cursor(offset)).filter_map(|link| of_link(view, analysis, link)));
        let found = [expression(view, analysis, offset), hardware(analysis, &path), queue(view, analysis, &path)];
        parts.extend(found.into_iter().flatten());
    }
    if let (["allow"], false, Some(page)) = (path.as_slice(), is_key, codes::find(word)) {
        parts.push(page.explanation());
    } else if let Some(key) = (1..=path.len()).rev().find_map(|length| view.reference().at(&path[..length])) {
        // A name that the user chose, or a field of Kubernetes, has the docs of the key that holds it.
        parts.push(format!("`{}`: {}\n\n{}", key.path, key.takes(), key.description));
    }
    (!parts.is_empty()).then(|| (parts.join("\n\n---\n\n"), slot.token.clone()))
}

fn of_link(view: View<'_>, analysis: &Analysis, link: &Link) -> Option<String> {
    let place = view.place(link.to)?;
    let origin = format!("line {} of {}", place.range.start.line + 1, code(&place.file.name()));
    let sources = &view.compilation.sources;
    let value = || Some(code(sources.text(link.value?)?));
    match link.kind {
        LinkKind::Override => Some(format!("Overrides {}, from {origin}.", value()?)),
        LinkKind::Variable => {
            Some(format!("{} is {}, from {origin}.", code(sources.text(link.from)?), variable(analysis, link)?))
        }
        LinkKind::Priority => Some(format!("Its value is {}, from {origin}.", value()?)),
        _ => None,
    }
}

/// The values of the variable that a link leads to.
fn variable(analysis: &Analysis, link: &Link) -> Option<String> {
    let path = analysis.key_at(link.to)?.path;
    let value = |document: &Node| {
        if path == ["name"] {
            // In an expression, `name` includes the run id.
            return as_toml(&document::full_name(document.table()?)?);
        }
        as_toml(document.at(&path)?)
    };
    runs::in_words(&runs::distinct(analysis, value))
}

/// What a value that is written with an expression comes to.
fn expression(view: View<'_>, analysis: &Analysis, offset: usize) -> Option<String> {
    let cursor = view.cursor(offset);
    let Found { path, node, .. } = analysis.key_at(cursor)?;
    let written = view.compilation.sources.text(node.span)?;
    if path.first() == Some(&"vars") || !written.starts_with(['"', '\'']) || !written.contains("${{") {
        return None;
    }
    let value = |document: &Node| {
        // Each part of a list or a table that an expression gave has the span of the whole, which is visited first.
        let mut whole = None;
        document.get(path.first()?)?.visit(&mut |_, other| {
            if whole.is_none() && other.span == node.span {
                whole = Some(other);
            }
        });
        as_toml(whole?)
    };
    Some(format!("Comes to {}.", runs::in_words(&runs::distinct(analysis, value))?))
}

/// The size of the groups or the pool that a key chooses hosts for, or names.
fn hardware(analysis: &Analysis, path: &[&str]) -> Option<String> {
    let is_hardware = |key: &str| document::keys_of::<HardwareKeys>().contains(&key.replace('-', "_").as_str());
    let pool = |name: &str| size::of_pool(analysis.cluster.pools.iter().find(|pool| pool.name() == name)?);
    let only = match *path {
        ["cluster", "pools", name] | ["cluster", "queues" | "cohorts", _, "quota", name] => return pool(name),
        ["cluster", "pools", name, key] if is_hardware(key) => return pool(name),
        ["groups", name] => Some(name),
        ["groups", name, key] if is_hardware(key) => Some(name),
        [key] if is_hardware(key) => None,
        _ => return None,
    };
    let groups = analysis.workload.as_ref()?.groups.iter().filter(|group| only.is_none_or(|name| *group.name == name));
    let lines: Vec<String> = groups.flat_map(|group| sizes(analysis, group)).collect();
    match lines.as_slice() {
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(format!("- {}", lines.join("\n- "))),
    }
}

/// A line for each size that a group has. Only a sweep has several.
fn sizes(analysis: &Analysis, group: &Group) -> Vec<String> {
    let mut counts = IndexMap::<String, usize>::new();
    for hosts in analysis.hosts_of(group) {
        *counts.entry(size::of_hosts(hosts)).or_default() += 1;
    }
    let name = if group.is_named { format!("{}: ", code(&group.name)) } else { String::new() };
    if counts.len() == 1 {
        return counts.keys().map(|size| format!("{name}{size}")).collect();
    }
    let shown = counts.iter().take(FEW);
    let mut lines = Vec::from_iter(shown.map(|(size, count)| format!("{name}{size}, in {}", counted(count, "run"))));
    if counts.len() > FEW {
        lines.push(format!("{name}{}", counted(counts.len() - FEW, "other size")));
    }
    lines
}

/// The room in the queue that a key names or declares.
fn queue(view: View<'_>, analysis: &Analysis, path: &[&str]) -> Option<String> {
    let queue: &Queue = match *path {
        ["queue"] => {
            analysis.cluster.route(view.node(path)?.text()?, view.node(&["namespace"]).and_then(Node::text))?.1
        }
        ["cluster", "queues", name] => analysis.cluster.queues.iter().find(|queue| *queue.name == name)?,
        _ => return None,
    };
    let pools = analysis.room(queue).into_iter().map(|(pool, room)| format!("\n- {}: {room}", code(&pool)));
    let pools: String = pools.collect();
    (!pools.is_empty()).then(|| format!("Room in queue {}, on an idle cluster:\n{pools}", code(&queue.name)))
}

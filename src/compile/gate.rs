//! `--cluster`: one file's `[cluster]` for every spec of a run, which none of them may change.

use std::path::Path;
use std::sync::Arc;

use compact_str::CompactString;

use crate::base::diagnostic::{Sink, codes};
use crate::base::limits;
use crate::base::source::{SourceMap, Span};
use crate::base::wording::quoted;
use crate::document::{self, Files, Level, Loaded, Node, OpenedRoot, Value, dotted_key};
use crate::spec;

const KEY: &str = "cluster";

pub struct Gate {
    cluster: Node,
    /// The cluster's file and its bases.
    pub files: Vec<Arc<Path>>,
}

impl Gate {
    /// Reads the file by itself, so that no `--set` and no spec's `vars` reach it. `None` after an error.
    pub fn load(root: &OpenedRoot<'_>, files: &mut Files<'_>, sink: &mut Sink) -> Option<Self> {
        let Loaded { stack, files: read, sink: found, .. } = document::load(&[root], files).pop()?;
        sink.extend(found.finish());
        let mut document = stack.merge(&[], sink)?.document;
        let undefined = document::interpolate(&mut document, false, &files.sources, sink);
        sink.extend(undefined.into_iter().map(|it| it.error));
        // A misspelt `[cluster.policy]` must not leave the gate open.
        spec::read(&mut document, &files.sources, sink);
        sink.passed()?;
        let Some(cluster) = document.get_mut(KEY).map(std::mem::take) else {
            sink.report(codes::MISSING_KEY, document.span, "the file that `--cluster` names has no `[cluster]`")
                .help("name the file with the pools and queues; `pwc import --from-cluster` writes one");
            return None;
        };
        Some(Self { cluster, files: read })
    }

    /// Whether this is the file of another cluster, or a base of this one. A folder of specs may well hold those.
    pub fn passes_over(&self, document: &Node, identity: Option<&Arc<Path>>, sources: &SourceMap) -> bool {
        let is_base = self.files.iter().skip(1).any(|base| Some(base) == identity);
        let name = document.get(KEY).and_then(|cluster| cluster.get("name")?.text());
        let is_other = name.is_some() && name != self.cluster.get("name").and_then(Node::text);
        (is_base || is_other) && spec::is_only_cluster(document, sources)
    }

    /// Gives a spec the cluster, and reports where it says otherwise. `unsets` are the entries of its layers' `unset`.
    pub fn bind(&self, document: &mut Node, unsets: &[Node], sources: &SourceMap, sink: &mut Sink) {
        let own = document.get(KEY);
        let had_cluster = own.is_some();
        for entry in unsets {
            let path = entry.text().and_then(dotted_key).unwrap_or_default();
            if let Some(((first, _), rest)) = path.split_first()
                && first == KEY
                && let Some(bound) = descend(&self.cluster, rest)
                && !own.and_then(|own| descend(own, rest)).is_some_and(|own| is_same(own, bound))
            {
                report(entry.span, entry.text().unwrap_or_default(), Some(bound), sink);
            }
        }
        if let Some(own) = own {
            self.compare(own, sink);
        }

        let Some(table) = document.table_mut() else { return };
        table.insert(KEY.into(), self.cluster.clone());
        // An empty spec must not come to stand for the cluster's own objects.
        if !had_cluster
            && spec::is_only_cluster(document, sources)
            && let Some(table) = document.table_mut()
        {
            table.shift_remove(KEY);
        }
    }

    fn compare(&self, own: &Node, sink: &mut Sink) {
        if let (Some(own), Some(bound)) = (own.get("name"), self.cluster.get("name"))
            && let (Some(one), Some(other)) = (own.text(), bound.text())
            && one != other
        {
            let message = format!("this is for cluster {}, and `--cluster` names {}", quoted(one), quoted(other));
            sink.report(codes::CLUSTER_CHANGED, own.span, message)
                .also(bound.span, "the cluster of this run")
                .help("a spec that extends no cluster's file builds for any; or pass the file that this one extends");
            return;
        }
        let mut changes = Vec::new();
        find_changes(own, Some(&self.cluster), KEY, &mut changes);
        for (path, span, bound) in changes.into_iter().take(limits::MISTAKES) {
            report(span, &path, bound, sink);
        }
    }
}

fn report(span: Span, path: &str, bound: Option<&Node>, sink: &mut Sink) {
    let message = format!("{} is for the `--cluster` file to say", quoted(path));
    sink.report(codes::CLUSTER_CHANGED, span, message)
        .also(bound.map(|it| it.span).unwrap_or_default(), "what that file says")
        .help("delete this, or make the change in that file");
}

/// The outermost keys of `own` that `bound` lacks or has another value for, each with its path and place.
fn find_changes<'a>(
    own: &Node,
    bound: Option<&'a Node>,
    path: &str,
    found: &mut Vec<(String, Span, Option<&'a Node>)>,
) {
    if let (Some(table), Some(bound)) = (own.table(), bound.and_then(Node::table)) {
        for (key, node) in table {
            if !bound.get(key).is_some_and(|bound| is_same(node, bound)) {
                find_changes(node, bound.get(key), &format!("{path}.{key}"), found);
            }
        }
    } else if !own.is_broken() {
        found.push((path.to_owned(), if bound.is_some() { own.span } else { own.key }, bound));
    }
}

/// `unset` takes `-` for `_` in pwc's own keys.
fn descend<'a, T>(node: &'a Node, path: &[(CompactString, T)]) -> Option<&'a Node> {
    path.iter().try_fold(node, |node, (key, _)| node.get(key).or_else(|| node.get(&Level::Keys.fold(key))))
}

/// Whether two values say the same, wherever they are written.
fn is_same(one: &Node, other: &Node) -> bool {
    match (&one.value, &other.value) {
        (Value::Table(one), Value::Table(other)) => {
            one.len() == other.len() && one.iter().all(|(key, a)| other.get(key).is_some_and(|b| is_same(a, b)))
        }
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| is_same(a, b))
        }
        (one, other) => one.scalar_text().is_some_and(|text| Some(text) == other.scalar_text()),
    }
}

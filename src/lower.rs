//! IR to Kubernetes objects, as typed values. It cannot fail, and it notes where each field came from.

mod claims;
mod container;
pub mod files;
mod jobset;
pub mod kueue;
pub mod launcher;
mod lws;
mod pod;
mod policies;
mod restricted;
mod serve;
mod volume;

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::base::source::At;
use crate::ir::choices::Target;
use crate::ir::{Entries, Workload};
use crate::k8s::labels::kueue::{PRIORITY_CLASS, QUEUE};
use crate::k8s::{Draft, Trace, index_name};

/// `name` is the workload's, with its hash if it has one.
pub fn lower(workload: &Workload, name: &At<String>) -> Vec<Draft> {
    // Kueue refuses a workload whose claims' templates are not there yet.
    let mut drafts = claims::objects(workload, name);
    drafts.extend(match workload.target {
        Target::JobSet => jobset::lower(workload, name),
        Target::Lws => lws::lower(workload, name),
    });
    drafts
}

/// The metadata that all of a workload's objects have, and the trace of the object that holds it.
fn metadata(workload: &Workload, name: &At<String>) -> (ObjectMeta, Trace) {
    let mut trace = Trace::new(name.span);
    trace.mark_named(&["metadata", "name"], name.key, name.span);
    let metadata = ObjectMeta {
        name: Some(name.value.clone()),
        namespace: traced(workload.namespace.as_ref(), &["metadata", "namespace"], &mut trace),
        labels: traced_map(&workload.labels, &["metadata", "labels"], &mut trace),
        ..ObjectMeta::default()
    };
    (metadata, trace)
}

/// The metadata of a JobSet or an LWS.
fn controller_metadata(workload: &Workload, name: &At<String>, mut annotations: Entries) -> (ObjectMeta, Trace) {
    let (mut metadata, mut trace) = metadata(workload, name);
    annotations.extend(workload.annotations.clone());
    metadata.annotations = traced_map(&annotations, &["metadata", "annotations"], &mut trace);
    for (label, value) in [(QUEUE, &workload.queue), (PRIORITY_CLASS, &workload.workload_priority)] {
        if let Some(value) = traced(value.as_ref(), &["metadata", "labels", label], &mut trace) {
            metadata.labels.get_or_insert_default().insert(label.to_owned(), value);
        }
    }
    (metadata, trace)
}

/// The value, after recording its span as the origin of the field at `path`.
fn traced<T: Clone>(value: Option<&At<T>>, path: &[&str], trace: &mut Trace) -> Option<T> {
    let value = value?;
    trace.mark(path, value.span);
    Some(value.value.clone())
}

/// Like [`traced`], for a list whose items go by their index. `None` if it is empty.
fn traced_list<T: Clone>(items: &[At<T>], path: &[&str], trace: &mut Trace) -> Option<Vec<T>> {
    non_empty(items.iter().enumerate().map(|(index, item)| {
        trace.origins.entry(path).entry(&[index_name(index)]).set(item.span);
        item.value.clone()
    }))
}

/// Like [`traced`], for a table of text. `None` if it is empty.
fn traced_map(entries: &Entries, path: &[&str], trace: &mut Trace) -> Option<BTreeMap<String, String>> {
    if entries.is_empty() {
        return None;
    }
    let (origins, mut table) = (trace.origins.entry(path), BTreeMap::new());
    for (key, value) in entries {
        origins.entry(&[key]).set_named(value.key, value.span);
        table.insert(key.clone(), value.value.clone());
    }
    Some(table)
}

/// An empty list would be stored as none, and then differ from the manifest for ever.
fn non_empty<T>(items: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items)).filter(|items| !items.is_empty())
}

fn int(number: u32) -> i32 {
    i32::try_from(number).unwrap_or(i32::MAX)
}

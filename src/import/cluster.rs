//! Turns Kueue's objects into a `[cluster]`.
//!
//! Each step takes the fields that it has keys for out of an object's `spec`, and what is left becomes a patch. The
//! result is then built as if pwc managed it, and compared with the objects.

mod admission;
mod amounts;
mod multikueue;
mod nodes;
mod normalize;
mod objects;
mod pools;
mod priorities;
mod queues;
mod quota;
mod security;

use std::collections::HashMap;

pub use objects::{NAMESPACE, NODE};

use super::differences::note_changes;
use super::json::{is_empty, put, title};
use super::{Imported, compile_spec, toml_writer};
use crate::base::json::{Value, json};
use crate::base::wording::Invalid;
use crate::compile::Compilation;
use crate::diff::{self, ObjectId};
use crate::k8s::{Kind, kueue};
use objects::Objects;

/// Whether these are the objects of a cluster, rather than those of a workload.
pub fn is_cluster(objects: &[Value]) -> bool {
    let kinds = || objects.iter().filter_map(Kind::of);
    !kinds().any(Kind::is_workload) && kinds().any(|kind| kind.group() == kueue::GROUP)
}

/// `unlisted` are the kinds that could not be read, of which the user has been told.
pub fn import(objects: Vec<Value>, unlisted: &[&str]) -> Result<Imported, Invalid> {
    let mut notes = Vec::new();
    let objects = Objects::read(objects, unlisted, &mut notes)?;

    let mut cluster = json!({"managed": true, "verbatim": true});
    put(&mut cluster, &["kueue_api"], objects.is_v1beta1.then_some("v1beta1"));
    put(&mut cluster, &["pod_security"], security::level(&objects, &mut notes));
    let pools = pools::import(&objects, &mut notes);
    let queues = queues::queues(&objects, &pools, &mut notes)?;
    let cohorts = queues::cohorts(&objects, &pools, &mut notes)?;
    for (key, table) in [
        ("pools", pools.into_iter().map(|(name, pool)| (name, pool.keys)).collect()),
        ("cohorts", cohorts),
        ("queues", queues),
        ("admission_checks", admission::checks(&objects, &mut notes)),
        ("provisioning", admission::provisioning(&objects)),
        ("multikueue", multikueue::configs(&objects, &mut notes)),
        ("worker_clusters", multikueue::worker_clusters(&objects)),
        ("priorities", priorities::import(objects.of(Kind::PriorityClass))),
        ("workload_priorities", priorities::import(objects.of(Kind::WorkloadPriorityClass))),
    ] {
        put(&mut cluster, &[key], Some(table).filter(|table| !is_empty(table)));
    }

    let mut spec = json!({ "cluster": cluster });
    toml_writer::escape_expressions(&mut spec);
    let compilation = compile_spec(&toml_writer::write(&spec).text);
    if !compilation.has_errors() {
        compare(&objects, &compilation, &mut notes);
    }
    put(&mut spec, &["cluster", "managed"], false);
    Ok(Imported { spec: toml_writer::write(&spec).text.trim_start().to_owned(), notes, compilation })
}

fn compare(objects: &Objects, compilation: &Compilation, notes: &mut Vec<String>) {
    let built: HashMap<ObjectId, &Value> =
        compilation.objects().map(|it| (ObjectId::of(&it.value), &it.value)).collect();
    for wanted in objects.all() {
        // The step that leaves an object out says why.
        if let Some(&twin) = built.get(&ObjectId::of(&wanted.whole)) {
            let twin = normalize::simplify(&normalize::respell(twin.clone()));
            note_changes(notes, &title(&wanted.whole), &diff::compare(&wanted.whole, &twin));
        }
    }
}

//! Queues and cohorts, from ClusterQueues, LocalQueues and Cohorts.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::objects::{Object, Objects, some_of};
use super::pools::Pools;
use super::quota;
use crate::base::json::{Value, json};
use crate::base::wording::{Invalid, quoted};
use crate::import::json::{entries, get, is_empty, items, push, put, take, text, texts};
use crate::ir::DEFAULT;
use crate::k8s::Kind;
use crate::k8s::kueue::NAMESPACE_NAME;
use crate::k8s::view::Cursor;

/// A field of a `spec`, its key, and pwc's word for each of Kueue's. Defaults have been dropped by now.
type Choice = (&'static [&'static str], &'static str, &'static [(&'static str, &'static str)]);

const STOP: Choice = (&["stopPolicy"], "stop", &[("Hold", "hold"), ("HoldAndDrain", "drain")]);

const POLICIES: [Choice; 6] = [
    (&["queueingStrategy"], "strategy", &[("StrictFIFO", "strict")]),
    (
        &["preemption", "withinClusterQueue"],
        "preempt",
        &[("LowerPriority", "lower-priority"), ("LowerOrNewerEqualPriority", "lower-or-newer")],
    ),
    (&["preemption", "reclaimWithinCohort"], "reclaim", &[("LowerPriority", "lower-priority"), ("Any", "any")]),
    (&["flavorFungibility", "whenCanBorrow"], "when_can_borrow", &[("TryNextFlavor", "try-next")]),
    (&["flavorFungibility", "whenCanPreempt"], "when_can_preempt", &[("MayStopSearch", "stop")]),
    STOP,
];

pub fn queues(objects: &Objects, pools: &Pools, notes: &mut Vec<String>) -> Result<Value, Invalid> {
    let mut locals = IndexMap::<&str, Vec<&Object>>::new();
    for local in objects.of(Kind::LocalQueue) {
        locals.entry(text(&local.spec["clusterQueue"])).or_default().push(local);
    }
    objects.note_missing(
        Kind::ClusterQueue,
        locals.keys().copied(),
        "the LocalQueues that lead there are skipped",
        notes,
    );
    note_idle_queues(objects, &locals, notes);
    let queue = |object: &Object| queue(object, locals.get(object.name()).map_or(&[], Vec::as_slice), pools);
    objects.of(Kind::ClusterQueue).map(queue).collect()
}

pub fn cohorts(objects: &Objects, pools: &Pools, notes: &mut Vec<String>) -> Result<Value, Invalid> {
    let mut members = HashMap::<&str, usize>::new();
    let named = objects.of(Kind::ClusterQueue).filter_map(|queue| queue.spec["cohortName"].as_str());
    let named: Vec<&str> = named.collect();
    for name in objects.of(Kind::Cohort).map(|cohort| text(&cohort.spec["parentName"])).chain(named.iter().copied()) {
        *members.entry(name).or_default() += 1;
    }
    let lonely = named.into_iter().filter(|name| members[name] == 1 && objects.get(Kind::Cohort, name).is_none());
    let lonely = some_of(lonely.map(quoted));
    if !lonely.is_empty() {
        notes.push(format!("one queue alone is in the cohort {lonely}, so it is taken to have nothing to borrow"));
    }

    let cohort = |object: &Object| {
        let (mut spec, mut keys) = (object.spec.clone(), json!({}));
        put(&mut keys, &["parent"], take(&mut spec, &["parentName"]));
        take_weight(&mut spec, &mut keys);
        let quota = quota::import(object, &take(&mut spec, &["resourceGroups"]), pools)?;
        put(&mut keys, &["quota"], Some(quota).filter(|quota| !is_empty(quota)));
        Ok(object.entry(keys, spec))
    };
    objects.of(Kind::Cohort).map(cohort).collect()
}

fn note_idle_queues(objects: &Objects, locals: &IndexMap<&str, Vec<&Object>>, notes: &mut Vec<String>) {
    let such = |is_such: &dyn Fn(&Object) -> bool| {
        some_of(objects.of(Kind::ClusterQueue).filter(|it| is_such(it)).map(|queue| quoted(queue.name())))
    };
    let unreached = such(&|queue| !locals.contains_key(queue.name()));
    if !unreached.is_empty() && !objects.is_unlisted(Kind::LocalQueue) {
        notes.push(format!("missing a LocalQueue for {unreached}: workloads need one, so add it to `local_queues`"));
    }
    let closed = such(&|queue| queue.spec["namespaceSelector"].is_null());
    if !closed.is_empty() {
        notes.push(format!("missing a `namespaceSelector` in {closed}: such a queue serves no namespace"));
    }
}

fn queue(object: &Object, locals: &[&Object], pools: &Pools) -> Result<(String, Value), Invalid> {
    let (mut spec, mut keys) = (object.spec.clone(), json!({}));
    take_namespaces(&mut spec, &mut keys);
    put_local_queues(&mut keys, object.name(), locals);
    put(&mut keys, &["cohort"], take(&mut spec, &["cohortName"]));
    take_weight(&mut spec, &mut keys);
    for choice in POLICIES {
        take_choice(choice, &mut spec, &mut keys);
    }
    if !take(&mut spec, &["preemption", "borrowWithinCohort", "policy"]).is_null() {
        put(&mut keys, &["preempt_to_borrow"], true);
    }

    let mut quota = quota::import(object, &take(&mut spec, &["resourceGroups"]), pools)?;
    for rule in items(&take(&mut spec, &["admissionChecksStrategy", "admissionChecks"])) {
        let flavors = texts(&rule["onFlavors"]);
        if flavors.is_empty() {
            push(&mut keys, &["admission_checks"], text(&rule["name"]));
        }
        for flavor in flavors {
            if let Some(quota) = quota.get_mut(flavor) {
                push(quota, &["admission_checks"], text(&rule["name"]));
            }
        }
    }
    put(&mut keys, &["quota"], quota);
    Ok(object.entry(keys, spec))
}

fn take_choice((path, key, words): Choice, spec: &mut Value, keys: &mut Value) {
    if let Some((_, word)) = words.iter().find(|(theirs, _)| get(spec, path) == theirs) {
        take(spec, path);
        put(keys, &[key], *word);
    }
}

fn take_weight(spec: &mut Value, keys: &mut Value) {
    let weight = take(spec, &["fairSharing", "weight"]);
    let number = Cursor::of(&weight).quantity().and_then(|weight| {
        let thousandths = u32::try_from(weight.millis()).ok()?;
        Some(if weight.is_whole() { json!(thousandths / 1000) } else { json!(f64::from(thousandths) / 1000.0) })
    });
    put(keys, &["weight"], number.unwrap_or(weight));
}

/// Rules on anything but the namespace's name stay for the patch.
fn take_namespaces(spec: &mut Value, keys: &mut Value) {
    let mut selector = take(spec, &["namespaceSelector"]);
    if selector.is_null() {
        return put(keys, &["namespaces"], json!([]));
    }
    let labels = take(&mut selector, &["matchLabels"]);
    match items(&selector["matchExpressions"]) {
        [only] if only["key"] == NAMESPACE_NAME && only["operator"] == "In" && !is_empty(&only["values"]) => {
            put(keys, &["namespaces"], only["values"].clone());
        }
        rules => {
            put(keys, &["namespaces"], labels.is_null().then_some("*"));
            put(spec, &["namespaceSelector", "matchExpressions"], (!rules.is_empty()).then_some(rules));
        }
    }
    put(keys, &["namespace_labels"], labels);
}

fn put_local_queues(keys: &mut Value, queue: &str, locals: &[&Object]) {
    let entry = |local: &&Object| {
        let name = local.namespace().map_or(local.name().to_owned(), |home| format!("{home}/{}", local.name()));
        let (mut spec, mut keys) = (local.spec.clone(), json!({ "name": name }));
        take_weight(&mut spec, &mut keys);
        take_choice(STOP, &mut spec, &mut keys);
        if entries(&keys).count() == 1 { name.into() } else { keys }
    };
    let written: Value = locals.iter().map(entry).collect();
    let homes = if keys["namespaces"].is_array() { texts(&keys["namespaces"]) } else { vec![DEFAULT] };
    let mut by_default: Vec<String> = homes.iter().map(|home| format!("{home}/{queue}")).collect();
    let mut names = texts(&written);
    by_default.sort_unstable();
    names.sort_unstable();
    if names != by_default {
        put(keys, &["local_queues"], written);
    }
}

//! Removes differences that have no effect: defaults, equivalent spellings, and fields that the cluster writes.

use std::collections::HashSet;

use super::ObjectId;
use crate::base::json::{Value, json};
use crate::base::units::Quantity;
use crate::ir::DEFAULT;
use crate::k8s::labels::kueue::{PRIORITY_CLASS, QUEUE};
use crate::k8s::{Kind, defaults, items, kueue, labels, text, view};

/// `is_scaled` says that an autoscaler owns `replicas` on both sides.
pub fn normalize(old: &Value, new: &Value, is_scaled: bool) -> (Value, Value) {
    let (mut before, mut after) = (old.clone(), new.clone());
    let leaves_out = |field: &str| old["metadata"][field].is_null() || new["metadata"][field].is_null();
    for (object, other) in [(&mut before, new), (&mut after, old)] {
        if is_live(object) && !is_live(other) {
            drop_written_fields(object, other);
        }
        if leaves_out("namespace") {
            remove(object, &["metadata", "namespace"]);
        }
        if is_scaled {
            remove(object, &["spec", "replicas"]);
        }
        drop_bookkeeping(object);
        respell(object);
        drop_defaults(object);
        simplify("", "", object);
    }
    (before, after)
}

/// Gives these workloads the label that Kueue would, if they name no queue, so that their edits are judged as queued.
pub fn label_default_queue(objects: &mut [Value], workloads: &HashSet<ObjectId>) {
    for object in objects {
        if Kind::of(object).is_some_and(Kind::is_workload)
            && workloads.contains(&ObjectId::of(object))
            && let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut)
            && let Some(labels) = metadata.entry("labels".into()).or_insert_with(|| json!({})).as_object_mut()
        {
            labels.entry(QUEUE.into()).or_insert_with(|| DEFAULT.into());
        }
    }
}

/// One object, without what has no effect.
pub fn without_defaults(object: &Value) -> Value {
    let mut object = object.clone();
    drop_defaults(&mut object);
    simplify("", "", &mut object);
    object
}

fn is_live(object: &Value) -> bool {
    ["uid", "resourceVersion"].iter().any(|field| !object["metadata"][field].is_null())
}

/// Calls `visit` on each value at `path`, in which `*` stands for every item of a list.
fn each(value: &mut Value, path: &[&str], visit: &mut dyn FnMut(&mut Value)) {
    match path.split_first() {
        None => visit(value),
        Some((&"*", rest)) => (value.as_array_mut().into_iter().flatten()).for_each(|item| each(item, rest, visit)),
        Some((field, rest)) => value.get_mut(field).into_iter().for_each(|inner| each(inner, rest, visit)),
    }
}

fn retain(value: &mut Value, path: &[&str], keep: &dyn Fn(&str, &Value) -> bool) {
    each(value, path, &mut |table| {
        if let Some(fields) = table.as_object_mut() {
            fields.retain(|name, value| keep(name, value));
        }
    });
}

fn remove(value: &mut Value, path: &[&str]) {
    if let Some((field, parents)) = path.split_last() {
        retain(value, parents, &|name, _| name != *field);
    }
}

/// Drops the records that the server, kubectl and controllers keep on an object.
pub fn drop_bookkeeping(object: &mut Value) {
    remove(object, &["status"]);
    let written = [
        "uid",
        "resourceVersion",
        "generation",
        "creationTimestamp",
        "deletionTimestamp",
        "deletionGracePeriodSeconds",
        "managedFields",
        "selfLink",
    ];
    retain(object, &["metadata"], &|name, _| !written.contains(&name));
    let records = [
        "kubectl.kubernetes.io/last-applied-configuration",
        "cloud.google.com/neg-status",
        "autoscaling.alpha.kubernetes.io/conditions",
        "autoscaling.alpha.kubernetes.io/current-metrics",
    ];
    retain(object, &["metadata", "annotations"], &|name, _| !records.contains(&name));
}

/// Drops from a live object what controllers add, unless the manifest sets the same field.
fn drop_written_fields(live: &mut Value, manifest: &Value) {
    let is_stated = |path: &str, name: &str| manifest.pointer(path).is_some_and(|table| !table[name].is_null());
    retain(live, &["metadata"], &|name, _| {
        !matches!(name, "finalizers" | "ownerReferences") || is_stated("/metadata", name)
    });
    // Other tools, such as xpk, give the same classes a description. It has no effect, and applying keeps it.
    if live["kind"] == Kind::PriorityClass && manifest["description"].is_null() {
        remove(live, &["description"]);
    }
    if live["kind"] == Kind::Service {
        let assigned = ["clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "healthCheckNodePort"];
        retain(live, &["spec"], &|name, value| {
            !assigned.contains(&name) || value == "None" || is_stated("/spec", name)
        });
        retain(live, &["metadata", "annotations"], &|name, _| {
            !name.starts_with("cloud.google.com/neg") || is_stated("/metadata/annotations", name)
        });
        each(live, &["spec", "ports", "*"], &mut |port| {
            let mut stated = items(&manifest["spec"]["ports"]).iter();
            if !stated.any(|other| other["port"] == port["port"] && !other["nodePort"].is_null()) {
                remove(port, &["nodePort"]);
            }
        });
    }
    if live["metadata"]["labels"][QUEUE].is_null() {
        return;
    }
    let admitted = live.clone();
    retain(live, &["spec"], &|name, _| name != "suspend" || is_stated("/spec", name));
    // Kueue fills in these labels, if it has a LocalQueue or a WorkloadPriorityClass called `default`.
    retain(live, &["metadata", "labels"], &|name, value| {
        !matches!(name, QUEUE | PRIORITY_CLASS) || value != DEFAULT || is_stated("/metadata/labels", name)
    });
    each(live, &["spec", "replicatedJobs", "*"], &mut |job| {
        let mut jobs = items(&manifest["spec"]["replicatedJobs"]).iter();
        if let Some(stated) = jobs.find(|other| other["name"] == job["name"]) {
            let may_hold_additions = |field: &str| view::may_hold_additions(&admitted, text(&stated["name"]), field);
            let stated = view::Cursor::of(stated).at(&view::JOB_POD_TEMPLATE).value;
            each(job, &view::JOB_POD_TEMPLATE, &mut |pod| {
                drop_kueue_metadata(pod, stated);
                drop_kueue_placement(pod, stated, &may_hold_additions);
            });
        }
    });
    for template in [view::LEADER_TEMPLATE, view::WORKER_TEMPLATE] {
        let stated = view::Cursor::of(manifest).at(&template).value;
        each(live, &template, &mut |pod| drop_kueue_metadata(pod, stated));
    }
}

fn drop_kueue_metadata(pod: &mut Value, stated: &Value) {
    let is_added_by_kueue = |key: &str| {
        let is_request = key.starts_with("kueue.x-k8s.io/podset-") && !key.ends_with("unconstrained-topology");
        (key.starts_with(labels::kueue::PREFIX) && !is_request) || labels::kueue::is_written_by_kueue(key)
    };
    for table in ["labels", "annotations"] {
        retain(pod, &["metadata", table], &|key, _| {
            !is_added_by_kueue(key) || !stated["metadata"][table][key].is_null()
        });
    }
}

/// Kueue adds a flavor's labels and tolerations on admission, which look no different from the user's own.
fn drop_kueue_placement(pod: &mut Value, stated: &Value, may_hold_additions: &dyn Fn(&str) -> bool) {
    if may_hold_additions("nodeSelector") {
        retain(pod, &["spec", "nodeSelector"], &|key, _| !stated["spec"]["nodeSelector"][key].is_null());
    }
    let is_stated =
        |list: &str, key: &str, item: &Value| items(&stated["spec"][list]).iter().any(|own| own[key] == item[key]);
    if may_hold_additions("tolerations")
        && let Some(tolerations) = pod.pointer_mut("/spec/tolerations").and_then(Value::as_array_mut)
    {
        tolerations.retain(|toleration| is_stated("tolerations", "key", toleration));
    }
    if let Some(gates) = pod.pointer_mut("/spec/schedulingGates").and_then(Value::as_array_mut) {
        gates.retain(|gate| {
            !text(&gate["name"]).starts_with(kueue::GROUP) || is_stated("schedulingGates", "name", gate)
        });
    }
}

/// Uses the newer name for fields that Kueue renamed, and drops defaults that depend on other fields.
fn respell(object: &mut Value) {
    let name = object["metadata"]["name"].clone();
    retain(object, &["spec", "network"], &|field, value| field != "subdomain" || *value != name);
    if let Some(spec) = object.get_mut("spec").and_then(Value::as_object_mut)
        && let Some(cohort) = spec.shift_remove("cohort")
    {
        spec.insert("cohortName".into(), cohort);
    }
    each(object, &["spec", "ports", "*"], &mut |port| {
        if port["targetPort"] == port["port"] {
            remove(port, &["targetPort"]);
        }
    });
    let mut index = 0;
    each(object, &["spec", "failurePolicy", "rules", "*"], &mut |rule| {
        if rule["name"] == defaults::failure_rule_name(index) {
            remove(rule, &["name"]);
        }
        index += 1;
    });
}

fn drop_defaults(object: &mut Value) {
    let Some(kind) = Kind::of(object) else { return };
    for default in defaults::diff_ignores_in(kind) {
        retain(object, &default.table, &|name, value| name != default.field || *value != default.value);
    }
}

/// Makes quantities canonical, and drops what is empty or is a default of pods.
fn simplify(parent: &str, name: &str, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| simplify(parent, name, item)),
        Value::Object(fields) => fields.retain(|field, value| {
            simplify(name, field, value);
            !is_same_as_absent(name, field, value)
        }),
        _ if is_quantity(parent, name) => {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            if let Some((quantity, _)) = Quantity::nearest(&text) {
                *value = canonical(quantity).into();
            }
        }
        _ => {}
    }
}

/// The shortest spelling of an amount, whichever notation it was written in.
fn canonical(quantity: Quantity) -> String {
    let decimal = Quantity::from_millis(quantity.millis()).to_string();
    let binary = Quantity::binary_bytes(quantity.millis() / 1000).to_string();
    if quantity.is_whole() && binary.len() < decimal.len() { binary } else { decimal }
}

fn is_quantity(parent: &str, name: &str) -> bool {
    matches!(parent, "limits" | "requests" | "overhead")
        || matches!(
            (parent, name),
            ("emptyDir", "sizeLimit")
                | ("resourceFieldRef", "divisor")
                | ("target", "value" | "averageValue")
                | ("fairSharing", "weight")
                | ("resources", "nominalQuota" | "borrowingLimit" | "lendingLimit")
        )
}

fn is_same_as_absent(parent: &str, name: &str, value: &Value) -> bool {
    match (parent, name, value) {
        (.., Value::Null) => true,
        (.., Value::Array(items)) => items.is_empty(),
        // An empty selector selects everything, and an empty source is still a source.
        (_, "selector" | "labelSelector" | "namespaceSelector", _) | ("volumes", ..) => false,
        (.., Value::Object(fields)) => fields.is_empty(),
        _ => defaults::diff_ignores_anywhere(parent, name, value),
    }
}

//! One spelling for each of Kueue's objects, whichever API version it came in.

use crate::base::json::{Value, json};
use crate::diff;
use crate::import::json::{items, items_mut, name, put, take, text};
use crate::k8s::{Kind, kueue};

/// The object in the words of `v1beta2`, without what others have recorded on it.
pub fn respell(mut object: Value) -> Value {
    take(&mut object, &["apiVersion"]);
    let mut metadata = json!({"name": name(&object["metadata"])});
    if object["kind"] == Kind::LocalQueue {
        put(&mut metadata, &["namespace"], object["metadata"]["namespace"].clone());
    }
    for table in ["labels", "annotations"] {
        let entries = object["metadata"][table].as_object().into_iter().flatten();
        for (key, value) in entries.filter(|(key, _)| is_read_by_kueue(key)) {
            put(&mut metadata, &[table, key], value.clone());
        }
    }
    put(&mut object, &["metadata"], metadata);
    if let Some(spec) = object.get_mut("spec") {
        upgrade(spec);
        order_checks(spec);
        for group in items_mut(spec, "resourceGroups") {
            order_resources(group);
        }
    }
    object
}

/// A respelled object without its defaults, and with the shortest spelling of each quantity.
pub fn simplify(object: &Value) -> Value {
    let mut object = diff::without_defaults(object);
    if object["spec"]["fairSharing"]["weight"] == "1" {
        take(&mut object, &["spec", "fairSharing", "weight"]);
    }
    object
}

pub fn is_read_by_kueue(key: &str) -> bool {
    key.split_once('/').is_some_and(|(domain, _)| domain.ends_with(kueue::GROUP))
}

fn upgrade(spec: &mut Value) {
    for (old, new) in [("cohort", "cohortName"), ("parent", "parentName")] {
        let value = take(spec, &[old]);
        put(spec, &[new], value);
        if spec[new] == "" {
            take(spec, &[new]);
        }
    }
    let kubeconfig = take(spec, &["kubeConfig"]);
    put(spec, &["clusterSource", "kubeConfig"], kubeconfig);
    let checks = take(spec, &["admissionChecks"]);
    if !items(&checks).is_empty() {
        let rules: Value = items(&checks).iter().map(|check| json!({ "name": check })).collect();
        put(spec, &["admissionChecksStrategy", "admissionChecks"], rules);
    }
    for field in ["whenCanBorrow", "whenCanPreempt"] {
        if matches!(text(&spec["flavorFungibility"][field]), "Borrow" | "Preempt") {
            put(spec, &["flavorFungibility", field], "MayStopSearch");
        }
    }
}

/// Sorts admission checks and their flavors, whose order means nothing.
fn order_checks(spec: &mut Value) {
    let Some(Value::Array(rules)) = spec.pointer_mut("/admissionChecksStrategy/admissionChecks") else {
        return;
    };
    rules.sort_by(|one, other| name(one).cmp(name(other)));
    for rule in rules {
        if let Some(Value::Array(flavors)) = rule.get_mut("onFlavors") {
            flavors.sort_by(|one, other| text(one).cmp(text(other)));
        }
    }
}

fn order_resources(group: &mut Value) {
    let covered = items(&group["coveredResources"]).to_vec();
    for flavor in items_mut(group, "flavors") {
        let Some(Value::Array(quotas)) = flavor.get_mut("resources") else { continue };
        quotas.sort_by_cached_key(|quota| covered.iter().position(|resource| *resource == quota["name"]));
    }
}

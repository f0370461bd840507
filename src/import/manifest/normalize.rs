//! Rewrites a manifest in one canonical form, without nulls, the server's bookkeeping or fields at their defaults.

use serde::Deserialize;

use super::variables;
use crate::base::json::{Map, Value, json};
use crate::base::units::Quantity;
use crate::diff::drop_bookkeeping;
use crate::import::json::{entries, entry, is_empty, items_mut, put, take, text};
use crate::k8s::{Kind, defaults, item_name};

/// The paths of the mistakes in a manifest that were repaired, because they have one obvious reading.
#[derive(Default)]
pub struct Repairs {
    pub nulls: Vec<String>,
    pub unquoted: Vec<String>,
    pub repeated: Vec<String>,
    /// The name that was made of `generateName`.
    pub generated_name: Option<String>,
}

pub fn normalize(object: &mut Value, repairs: &mut Repairs) {
    drop_bookkeeping(object);
    if let Value::String(prefix) = take(object, &["metadata", "generateName"])
        && object["metadata"]["name"].is_null()
    {
        let name = prefix.trim_end_matches(['-', '.']);
        put(object, &["metadata", "name"], name);
        repairs.generated_name = Some(name.to_owned());
    }
    if object["kind"] == Kind::HorizontalPodAutoscaler {
        upgrade_autoscaler(object);
    }
    if object["kind"] == Kind::Service && object["spec"]["clusterIP"] != "None" {
        for assigned in ["clusterIP", "clusterIPs", "ipFamilies"] {
            take(object, &["spec", assigned]);
        }
    }
    if object["spec"]["network"]["subdomain"] == object["metadata"]["name"] {
        take(object, &["spec", "network", "subdomain"]);
    }
    visit(object, "", "", repairs);
}

/// Respells an older autoscaler as `autoscaling/v2`, unless it keeps part of its spec in annotations.
fn upgrade_autoscaler(object: &mut Value) {
    let has_more =
        entries(&object["metadata"]["annotations"]).any(|(key, _)| key.starts_with("autoscaling.alpha.kubernetes.io/"));
    if has_more || !["autoscaling/v1", "autoscaling/v2beta2"].contains(&text(&object["apiVersion"])) {
        return;
    }
    put(object, &["apiVersion"], Kind::HorizontalPodAutoscaler.api_version());
    let percent = take(object, &["spec", "targetCPUUtilizationPercentage"]);
    if !percent.is_null() {
        let target = json!({"type": "Utilization", "averageUtilization": percent});
        let metric = json!({"type": "Resource", "resource": {"name": "cpu", "target": target}});
        put(object, &["spec", "metrics"], vec![metric]);
    }
}

fn visit(value: &mut Value, field: &str, place: &str, repairs: &mut Repairs) {
    match value {
        Value::Array(list) => {
            for (index, item) in list.iter_mut().enumerate() {
                let place = item_place(place, field, item, index);
                visit(item, field, &place, repairs);
            }
        }
        Value::Object(table) => {
            table.retain(|key, child| {
                let place = child_place(place, field, key);
                if child.is_null() && key != "creationTimestamp" {
                    repairs.nulls.push(place.clone());
                }
                visit(child, key, &place, repairs);
                let matters_when_empty = key == "emptyDir" || (key.ends_with("Selector") && key != "nodeSelector");
                let is_same_as_absent = is_empty(child) && !(matters_when_empty && child.is_object());
                !is_same_as_absent && !defaults::import_ignores(field, key, child)
            });
            match field {
                "containers" | "initContainers" => container(value, place, repairs),
                "spec" if value["containers"].is_array() => pod(value),
                "env" if value["valueFrom"].is_null() && value["value"].is_null() => put(value, &["value"], ""),
                "volumes" if value.as_object().is_some_and(|it| it.len() == 1) => put(value, &["emptyDir"], json!({})),
                "hostPath" if value["path"] == "/tmp" && value["type"] == "DirectoryOrCreate" => {
                    take(value, &["type"]);
                }
                "emptyDir" => quantity(value.get_mut("sizeLimit")),
                "target" => quantity(value.get_mut("averageValue")),
                "subGroupPolicy" if value["subGroupPolicyType"].is_null() => {
                    put(value, &["subGroupPolicyType"], defaults::value(field, "subGroupPolicyType"));
                }
                "ports" if value["targetPort"].is_null() => put(value, &["targetPort"], value["port"].clone()),
                _ => {}
            }
        }
        _ => {}
    }
}

/// How a note names an item of the list at `place`.
pub fn item_place(place: &str, list: &str, item: &Value, index: usize) -> String {
    if item.is_object() { format!("{place}[{}]", item_name(list, item, index)) } else { place.to_owned() }
}

/// How a note names a field of the table at `place`. To stay short, paths start afresh at each `spec` inside a list.
pub fn child_place(place: &str, table: &str, field: &str) -> String {
    let starts_afresh = place.is_empty() || (table == "spec" && place.contains("]."));
    if starts_afresh { field.to_owned() } else { format!("{place}.{field}") }
}

fn quantity(value: Option<&mut Value>) {
    if let Some(value) = value
        && let Ok(parsed) = Quantity::deserialize(&*value)
    {
        *value = parsed.to_string().into();
    }
}

fn pod(spec: &mut Value) {
    let on_host = spec["hostNetwork"] == true;
    match text(&spec["dnsPolicy"]) {
        "" if on_host => put(spec, &["dnsPolicy"], "ClusterFirst"),
        "ClusterFirst" | "ClusterFirstWithHostNet" if !on_host => {
            take(spec, &["dnsPolicy"]);
        }
        _ => {}
    }
    let old_spelling = take(spec, &["serviceAccount"]);
    if spec["serviceAccountName"].is_null() {
        put(spec, &["serviceAccountName"], old_spelling);
    }
    // `restartPolicy: Always` makes an init container a sidecar, and has no effect on other containers.
    for container in items_mut(spec, "containers").filter(|it| it["restartPolicy"] == "Always") {
        take(container, &["restartPolicy"]);
    }
}

fn container(container: &mut Value, place: &str, repairs: &mut Repairs) {
    for bound in ["limits", "requests"] {
        let amounts = container.pointer_mut(&format!("/resources/{bound}")).and_then(Value::as_object_mut);
        amounts.into_iter().flat_map(Map::values_mut).for_each(|amount| quantity(Some(amount)));
    }
    // A limit alone is also the request.
    for (resource, limit) in container["resources"]["limits"].as_object().cloned().unwrap_or_default() {
        let request = entry(container, &["resources", "requests", &resource]);
        if request.is_null() {
            *request = limit;
        }
    }

    let repeated = variables::merge_repeats(container);
    repairs.repeated.extend(repeated.iter().map(|name| format!("{place}.env[{name}]")));
}

//! What the workload names, and so what must exist before it can run.

use indexmap::IndexMap;

use super::outline::{self, Outline};
use super::workload::SizedWorkload;
use crate::base::json::Value;
use crate::ir::DEFAULT;
use crate::k8s::labels::gke;
use crate::k8s::view::{self, Cursor, PodSet, references};
use crate::k8s::{Kind, Object, items, text};

const CLAIM_TEMPLATES: &str = "ResourceClaimTemplates";

#[derive(Default)]
struct Needs(IndexMap<&'static str, Vec<String>>);

impl Needs {
    fn add(&mut self, kind: &'static str, name: impl Into<String>) {
        self.0.entry(kind).or_default().push(name.into());
    }
}

pub fn describe(
    workloads: &[SizedWorkload],
    objects: &[Object],
    has_default_queue: bool,
    is_shipped: impl Fn(&str) -> bool,
) -> Outline {
    let mut needs = Needs::default();
    let mut selectors: IndexMap<Vec<String>, Vec<&str>> = IndexMap::new();
    for workload in workloads {
        needs.add("controllers", workload.kind.name());
        needs.add("namespace", workload.namespace.unwrap_or_default());
        if let Some(queue) = workload.queue.or(has_default_queue.then_some(DEFAULT)) {
            needs.add("controllers", "Kueue");
            needs.add("LocalQueue", queue);
        }
        for metric in workload.metrics() {
            let is_built_in = metric.get("type").text().ends_with("Resource");
            needs.add("controllers", if is_built_in { "a metrics server" } else { "a custom metrics adapter" });
        }
        for set in &workload.pod_sets {
            of_pod(set, &is_shipped, &mut needs);
            let labels = set.spec().get("nodeSelector").entries().map(outline::label);
            selectors.entry(labels.collect()).or_default().push(if workloads.len() > 1 {
                workload.name
            } else {
                set.name
            });
        }
    }
    of_claims(objects, &mut needs);
    let mut outline = Outline::new("Must exist already");
    for (kind, names) in needs.0 {
        outline.list(kind, names);
    }
    for (labels, mut users) in selectors {
        users.dedup();
        outline.list(&format!("nodes for {}", users.join(", ")), labels);
    }
    outline
}

/// The templates that pwc makes need their device classes instead.
fn of_claims(objects: &[Object], needs: &mut Needs) {
    for object in objects {
        let Some(own) = view::claim_template_name(&object.value) else { continue };
        needs.0.entry(CLAIM_TEMPLATES).or_default().retain(|name| name != own);
        if object.is(Kind::ComputeDomain) {
            needs.add("controllers", "NVIDIA's DRA driver");
        } else if let Some(devices) = view::template_devices(&object.value) {
            needs.add("DeviceClasses", devices.class);
        }
    }
}

fn of_pod(pods: &PodSet, is_shipped: &impl Fn(&str) -> bool, needs: &mut Needs) {
    let pod = pods.spec();
    for (kind, field) in [
        ("PriorityClass", "priorityClassName"),
        ("ServiceAccount", "serviceAccountName"),
        ("RuntimeClass", "runtimeClassName"),
        ("scheduler", "schedulerName"),
    ] {
        needs.add(kind, pod.get(field).text());
    }
    let interfaces: Value = serde_json::from_str(pods.annotation(gke::INTERFACES).text()).unwrap_or_default();
    let networks = items(&interfaces).iter().filter_map(|interface| interface["network"].as_str());
    for network in networks.filter(|network| *network != "default") {
        needs.add("networks", network);
    }
    pod.walk(&mut |table| of_table(table, needs));
    for reference in view::config_map_references(pod.value) {
        let name = text(&reference["name"]);
        if reference["optional"] != true && !is_shipped(name) {
            needs.add("ConfigMaps", name);
        }
    }
    for template in view::claim_template_references(pod.value) {
        needs.add(CLAIM_TEMPLATES, template);
    }
    for flag in pods.containers().flat_map(|container| container.get("args").items()) {
        match flag.text().split_once('=') {
            Some(("--gcs_scratch_location", location)) => {
                needs.add("buckets", location.trim_start_matches("gs://").split('/').next().unwrap_or_default());
            }
            // A Pathways cluster's own address is put together from variables.
            Some(("--resource_manager_address", address))
                if references(address).next().is_none() && !address.starts_with("localhost") =>
            {
                needs.add("Pathways service", address);
            }
            _ => {}
        }
    }
}

fn of_table(table: Cursor, needs: &mut Needs) {
    if table.get("optional").is_true() {
        return;
    }
    let name = table.get("name").text();
    match table.name {
        "secretKeyRef" | "secretRef" | "imagePullSecrets" | "nodePublishSecretRef" => needs.add("Secrets", name),
        "secret" => needs.add("Secrets", table.get("secretName").text_or(name)),
        "persistentVolumeClaim" => needs.add("PersistentVolumeClaims", table.get("claimName").text()),
        "resourceClaims" => needs.add("ResourceClaims", table.get("resourceClaimName").text()),
        "csi" => {
            needs.add("CSI drivers", table.get("driver").text());
            needs.add("buckets", table.at(&["volumeAttributes", "bucketName"]).text());
        }
        _ => {}
    }
}

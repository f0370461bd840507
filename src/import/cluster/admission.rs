//! Admission checks, from AdmissionChecks and ProvisioningRequestConfigs.

use super::objects::{Object, Objects};
use crate::base::json::{Value, json};
use crate::import::json::{items, name, put, take, text};
use crate::k8s::Kind;
use crate::k8s::kueue::{GROUP, config_kind};

pub fn checks(objects: &Objects, notes: &mut Vec<String>) -> Value {
    const INACTIVE: &str = "a queue that needs it admits nothing unless it exists";
    let rules = objects.of(Kind::ClusterQueue).map(|queue| &queue.spec["admissionChecksStrategy"]["admissionChecks"]);
    objects.note_missing(Kind::AdmissionCheck, rules.flat_map(items).map(name), INACTIVE, notes);
    for kind in [Kind::ProvisioningRequestConfig, Kind::MultiKueueConfig] {
        let configs = objects.of(Kind::AdmissionCheck).map(|check| &check.spec["parameters"]);
        objects.note_missing(kind, configs.filter(|config| config["kind"] == kind).map(name), INACTIVE, notes);
    }

    let check = |object: &Object| {
        let (mut spec, mut keys) = (object.spec.clone(), json!({}));
        let controller = take(&mut spec, &["controllerName"]);
        let (kind, config) = (config_kind(text(&controller)), &object.spec["parameters"]);
        put(&mut keys, &["controller"], controller);
        if config["apiGroup"] == GROUP && kind.is_some_and(|kind| config["kind"] == kind) {
            take(&mut spec, &["parameters"]);
            put(&mut keys, &["config"], name(config));
        }
        object.entry(keys, spec)
    };
    objects.of(Kind::AdmissionCheck).map(check).collect()
}

pub fn provisioning(objects: &Objects) -> Value {
    let config = |object: &Object| {
        let (mut spec, mut keys) = (object.spec.clone(), json!({}));
        put(&mut keys, &["class"], take(&mut spec, &["provisioningClassName"]));
        put(&mut keys, &["managed_resources"], take(&mut spec, &["managedResources"]));
        for update in items(&take(&mut spec, &["podSetUpdates", "nodeSelector"])) {
            put(
                &mut keys,
                &["node_selector", text(&update["key"])],
                update["valueFromProvisioningClassDetail"].clone(),
            );
        }
        object.entry(keys, spec)
    };
    objects.of(Kind::ProvisioningRequestConfig).map(config).collect()
}

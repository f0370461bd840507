//! `multikueue` and `worker_clusters`, from MultiKueueConfigs and MultiKueueClusters.

use super::objects::{Object, Objects};
use crate::base::json::{Value, json};
use crate::import::json::{put, take, texts};
use crate::k8s::Kind;

pub fn configs(objects: &Objects, notes: &mut Vec<String>) -> Value {
    let workers = objects.of(Kind::MultiKueueConfig).flat_map(|config| texts(&config.spec["clusters"]));
    objects.note_missing(Kind::MultiKueueCluster, workers, "no workload is sent there unless it exists", notes);
    let config = |object: &Object| {
        let (mut spec, mut keys) = (object.spec.clone(), json!({}));
        put(&mut keys, &["clusters"], take(&mut spec, &["clusters"]));
        object.entry(keys, spec)
    };
    objects.of(Kind::MultiKueueConfig).map(config).collect()
}

pub fn worker_clusters(objects: &Objects) -> Value {
    let worker = |object: &Object| {
        let (mut spec, mut keys) = (object.spec.clone(), json!({}));
        let source = take(&mut spec, &["clusterSource"]);
        let kubeconfig = &source["kubeConfig"];
        let key = if kubeconfig["locationType"] == "Path" { "kubeconfig_path" } else { "kubeconfig_secret" };
        put(&mut keys, &[key], kubeconfig["location"].clone());
        put(&mut keys, &["cluster_profile"], source["clusterProfileRef"]["name"].clone());
        object.entry(keys, spec)
    };
    objects.of(Kind::MultiKueueCluster).map(worker).collect()
}

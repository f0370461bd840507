//! One volume.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1 as core;

use super::container::quantity;
use super::files;
use crate::ir::choices::{Checkpoint, KubernetesWord, Medium};
use crate::ir::{Store, Volume, VolumeSource};
use crate::k8s::Trace;
use crate::k8s::labels::gke;

pub fn lower(volume: &Volume) -> (core::Volume, Trace) {
    let mut lowered = core::Volume { name: volume.name.value.clone(), ..core::Volume::default() };
    let read_only = volume.read_only.then_some(true);
    let csi = |driver: &str, volume_attributes| {
        Some(core::CSIVolumeSource {
            driver: format!("{driver}.csi.storage.gke.io"),
            read_only,
            volume_attributes,
            ..Default::default()
        })
    };
    let field = match volume.source.value.clone() {
        VolumeSource::Bucket { name, options, names_pod_account } => {
            let mut attributes = vec![("bucketName", name), ("mountOptions", options)];
            if names_pod_account {
                attributes.push((gke::FUSE_POD_ACCOUNT, "true".to_owned()));
            }
            let attributes = attributes.into_iter().filter(|(_, value)| !value.is_empty());
            lowered.csi =
                csi("gcsfuse", Some(BTreeMap::from_iter(attributes.map(|(key, value)| (key.to_owned(), value)))));
            "csi"
        }
        VolumeSource::Checkpoint(kind) => {
            let driver = match kind {
                Checkpoint::Ramdisk => "phase1-checkpoint",
                Checkpoint::MultiTier => "multitier-checkpoint",
            };
            lowered.csi = csi(driver, None);
            "csi"
        }
        VolumeSource::Claim(claim_name) => {
            lowered.persistent_volume_claim = Some(core::PersistentVolumeClaimVolumeSource { claim_name, read_only });
            "persistentVolumeClaim"
        }
        VolumeSource::Store(Store::Secret(name)) => {
            lowered.secret = Some(core::SecretVolumeSource { secret_name: Some(name), ..Default::default() });
            "secret"
        }
        VolumeSource::Store(Store::ConfigMap(name)) => {
            lowered.config_map = Some(core::ConfigMapVolumeSource { name, ..Default::default() });
            "configMap"
        }
        VolumeSource::Files(shipped) => {
            lowered.config_map = Some(files::volume(&shipped));
            "configMap"
        }
        VolumeSource::HostPath { path, kind } => {
            lowered.host_path = Some(core::HostPathVolumeSource { path, type_: kind.map(|kind| kind.word()) });
            "hostPath"
        }
        VolumeSource::Empty { medium, size } => {
            let medium = (medium == Medium::Memory).then(|| "Memory".to_owned());
            lowered.empty_dir =
                Some(core::EmptyDirVolumeSource { medium, size_limit: size.map(quantity), ..Default::default() });
            "emptyDir"
        }
    };
    let mut trace = Trace::new(volume.name.span);
    trace.origins.is_added = volume.is_added;
    trace.mark(&[field], volume.source.span);
    if let VolumeSource::Bucket { names_pod_account: true, .. } = *volume.source {
        // With an origin of its own, a patch that removes it leaves a trace.
        trace.mark(&[field, "volumeAttributes", gke::FUSE_POD_ACCOUNT], volume.source.span);
    }
    (lowered, trace)
}

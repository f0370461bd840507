//! Volumes, who mounts them, and the annotations that their drivers need.

use std::collections::HashSet;

use super::bucket;
use super::context::{NamedTable, SpecContext, key_of};
use super::files;
use super::on_selector::{self, Seat};
use super::variables::store;
use crate::base::diagnostic::codes;
use crate::base::source::{At, Span};
use crate::base::wording::quoted;
use crate::ir::choices::Medium;
use crate::ir::{
    Container, MAIN_CONTAINER, MANAGER_CONTAINER, Mount, PROXY_CONTAINER, Pod, SHM_PATH, Stage, Volume, VolumeSource,
    WORKER_CONTAINER,
};
use crate::spec::{Driver, MountKeys, SharedMemory};

pub fn attach(pod: &mut Pod, seat: &Seat<'_>, cx: &mut SpecContext<'_>) {
    let mut caches = Vec::new();
    for (name, keys) in seat.keys.mounts.iter() {
        let table = NamedTable::at("mount", name);
        let path = cx.require(&keys.path, &table, "path = \"/data\"");
        let source = source(name, &table, keys, pod, cx);
        let takers = takers(pod, name, keys, seat, cx);
        let (Some(path), Some(source)) = (path, source) else { continue };
        if takers.is_empty() {
            continue;
        }
        if let Some(cache) = keys.cache {
            caches.push(cache);
        }
        refuse_on_aws(keys, seat, cx);
        let mount = Mount { volume: name.clone(), path, read_only: keys.read_only, sub_path: keys.sub_path.clone() };
        for (_, container) in pod.containers.iter_mut().enumerate().filter(|(index, _)| takers.contains(index)) {
            container.mounts.push(mount.clone());
        }
        let driver = keys.driver.or(keys.bucket.as_ref().map(|bucket| bucket.with(Driver::Gcsfuse)));
        if let Some(driver) = driver {
            annotate(pod, driver);
        }
        pod.volumes.push(Volume { name: name.clone(), source, read_only: keys.read_only, is_added: false });
    }
    bucket::add_cache(pod, &caches, cx);
    share_memory(pod, seat);
}

fn refuse_on_aws(keys: &MountKeys, seat: &Seat<'_>, cx: &mut SpecContext<'_>) {
    if let Some(hardware) = seat.hosts.map(|hosts| hosts.hardware)
        && hardware.is_aws()
        && let Some(key) = key_of(&keys.bucket).or(key_of(&keys.checkpoint)).or(key_of(&keys.driver))
    {
        cx.sink
            .report(codes::CONFLICTING_KEYS, key, format!("this needs a driver of GKE's, which {hardware} lacks"))
            .also(hardware.span, "one of AWS's machines")
            .help("mount S3, FSx or EFS through a claim, with `pvc`");
    }
}

/// The indexes of the containers that get a mount.
fn takers(pod: &Pod, name: &At<String>, keys: &MountKeys, seat: &Seat<'_>, cx: &mut SpecContext<'_>) -> HashSet<usize> {
    let indexes = |takes: &dyn Fn(&Container) -> bool| -> HashSet<usize> {
        pod.containers.iter().enumerate().filter(|(_, container)| takes(container)).map(|(index, _)| index).collect()
    };
    let Some(on) = &keys.on else {
        let takers = indexes(&|container| container.is_main);
        let key = seat.path_of(&["mounts", name], cx);
        if takers.is_empty() {
            cx.usage
                .unless_used(key, codes::MISSING_KEY, name.span, format!("the mount {} needs `on`", quoted(name)))
                .label("there is no main container here to take it")
                .help("say who gets it, such as `on = \"worker\"` or `on = \"pathways-proxy\"`");
        } else {
            cx.usage.mark_used(key);
        }
        return takers;
    };
    let key = seat.path_of(&["mounts", name, "on"], cx);
    let mut takers = HashSet::new();
    let mut is_all_found = !on.is_empty();
    for word in on.iter() {
        let is_pod = !cx.container_names.contains(word.as_str()) && seat.is_called(word, cx);
        let named = indexes(&|container| is_pod || container.name == *word);
        is_all_found &= !named.is_empty();
        if !named.is_empty() {
            cx.usage.mark_used(key.item(word));
        }
        takers.extend(named);
    }
    if !is_all_found {
        let mut names: Vec<_> = pod.containers.iter().map(|container| container.name.as_str()).collect();
        // The other pods of a Pathways cluster are within a top-level mount's reach.
        if cx.spec.pathways.is_some() && cx.roles.top.get("mounts").get(name).key().is_some() {
            let others = [MAIN_CONTAINER, MANAGER_CONTAINER, PROXY_CONTAINER, WORKER_CONTAINER].into_iter();
            let others: Vec<_> =
                others.filter(|other| !names.contains(other) && on.iter().all(|word| word.value != *other)).collect();
            names.extend(others);
        }
        on_selector::expect_matches(on, &key, &names, cx);
    }
    takers
}

fn source(
    name: &str,
    table: &At<NamedTable>,
    keys: &MountKeys,
    pod: &Pod,
    cx: &mut SpecContext<'_>,
) -> Option<At<VolumeSource>> {
    let sources = [
        ("bucket", key_of(&keys.bucket)),
        ("pvc", key_of(&keys.pvc)),
        ("secret", key_of(&keys.secret)),
        ("config_map", key_of(&keys.config_map)),
        ("files", key_of(&keys.files)),
        ("host_path", key_of(&keys.host_path)),
        ("empty", key_of(&keys.empty)),
        ("checkpoint", key_of(&keys.checkpoint)),
    ];
    cx.exactly_one(&sources, table)?;
    cx.only_with(("options", key_of(&keys.options)), "`bucket`", keys.bucket.is_some());
    cx.only_with(("driver", key_of(&keys.driver)), "`pvc`", keys.pvc.is_some());
    cx.only_with(("size", key_of(&keys.size)), "`empty` or `cache`", keys.empty.or(keys.cache).is_some());
    cx.only_with(("cache", key_of(&keys.cache)), "`bucket`", keys.bucket.is_some());
    cx.only_with(("host_path_type", key_of(&keys.host_path_type)), "`host_path`", keys.host_path.is_some());
    cx.only_with(("exclude", key_of(&keys.exclude)), "`files`", keys.files.is_some());
    if let Some(paths) = &keys.files {
        return files::source(name, paths, keys, cx);
    }
    if let Some(bucket) = &keys.bucket {
        return bucket::source(bucket, keys, pod, cx);
    }
    let size = keys.size.map(|size| *size);
    let claim = keys.pvc.as_ref().map(|claim| claim.with(VolumeSource::Claim(claim.value.clone())));
    let kind = keys.host_path_type.map(|kind| *kind);
    let host_path =
        keys.host_path.as_ref().map(|path| path.with(VolumeSource::HostPath { path: path.value.clone(), kind }));
    let empty = keys.empty.map(|medium| medium.with(VolumeSource::Empty { medium: *medium, size }));
    let checkpoint = keys.checkpoint.map(|kind| kind.with(VolumeSource::Checkpoint(*kind)));
    let store = store(&keys.secret, &keys.config_map).map(|store| store.with(VolumeSource::Store(store.value.clone())));
    claim.or(host_path).or(empty).or(checkpoint).or(store)
}

/// GKE injects a driver's sidecar into pods that ask for it. A limit of 0 lifts the sidecar's small default.
fn annotate(pod: &mut Pod, driver: At<Driver>) {
    let annotations: &[_] = match *driver {
        Driver::Gcsfuse => &[
            ("gke-gcsfuse/volumes", "true"),
            ("gke-gcsfuse/cpu-limit", "0"),
            ("gke-gcsfuse/memory-limit", "0"),
            ("gke-gcsfuse/ephemeral-storage-limit", "0"),
        ],
        Driver::Parallelstore => &[("gke-parallelstore/volumes", "true")],
    };
    for &(key, value) in annotations {
        pod.annotations.entry(key.to_owned()).or_insert_with(|| driver.with(value.to_owned()));
    }
}

fn share_memory(pod: &mut Pod, seat: &Seat<'_>) {
    let accelerator = seat.hosts.map(|hosts| hosts.hardware).filter(|hardware| hardware.resource().is_some());
    let Some(shm) = seat.keys.shm.or(accelerator.map(|hardware| hardware.with(SharedMemory::Unlimited))) else {
        return;
    };
    let size = match *shm {
        SharedMemory::Off => return,
        SharedMemory::Unlimited => None,
        SharedMemory::Size(size) => Some(size),
    };
    let source = VolumeSource::Empty { medium: Medium::Memory, size };
    add_default(pod, ("dshm", source), SHM_PATH, shm.span, |container| container.stage == Stage::Run);
}

/// Gives the chosen containers a volume of pwc's, except those that have one of the user's at that path.
pub fn add_default(
    pod: &mut Pod,
    (name, source): (&str, VolumeSource),
    path: &str,
    cause: Span,
    takes: impl Fn(&Container) -> bool,
) {
    let volume = Volume::added(name, source, cause);
    let takers = pod.containers.iter_mut().filter(|container| takes(container) && !container.mounts_at(path));
    let mut is_mounted = false;
    for container in takers {
        container.mount(&volume, At::new(path.to_owned(), cause));
        is_mounted = true;
    }
    if is_mounted {
        pod.volumes.push(volume);
    }
}

//! `shm` and `[mounts]`, for the volumes that pwc does not add itself.

use std::collections::HashMap;

use super::pod_template::PodTemplate;
use super::workload::PodDraft;
use crate::base::json::{Value, json};
use crate::import::json::{by_name, entries, items, items_mut, name, named, put, text};
use crate::ir::SHM_PATH;
use crate::k8s::fuse;

/// Under Pathways, `on` may name the whole pod.
pub fn absorb(wanted: &PodTemplate, built: &PodTemplate, pod: &PodDraft, is_pathways: bool, keys: &mut Value) {
    let (main, tables, shm_volume) = (&pod.main, pod.tables(is_pathways), shm(wanted));
    if built.containers().any(|it| mount_at(it, SHM_PATH).is_some()) && shm_volume.is_none() {
        put(keys, &["shm"], false);
    }
    let (mut mounts_of, built_mounts) = (mounts_by_volume(wanted), mounts_by_path(built));
    let built_volumes = by_name(&built.spec["volumes"]);
    let claims = items(&wanted.spec["volumes"]).iter().filter(|volume| is_claim(volume)).count();
    let containers = wanted.containers().count();
    for volume in items(&wanted.spec["volumes"]) {
        let all_mounts = mounts_of.remove(name(volume)).unwrap_or_default();
        let mut mounts = all_mounts.clone();
        mounts.retain(|(container, mount)| {
            tables.of(name(container)).is_some()
                && !built_mounts.contains_key(&(name(container), text(&mount["mountPath"])))
        });

        let size = &volume["emptyDir"]["sizeLimit"];
        let given = built_volumes.get(name(volume));
        let is_main_shm = |(container, mount): &(&Value, &Value)| {
            mount["mountPath"] == SHM_PATH && main.iter().any(|main| main == name(container))
        };
        if shm_volume == Some(volume) && (given.is_some() || (!size.is_null() && mounts.iter().all(is_main_shm))) {
            put(keys, &["shm"], size.clone());
            continue;
        }
        // A mount has one `path`. If the volume is mounted elsewhere too, a patch adds that.
        let (Some((_, first)), Some(source), None) = (mounts.first(), source(volume, wanted, claims), given) else {
            continue;
        };
        let mut table = json!({"path": first["mountPath"]});
        entries(&source).for_each(|(key, value)| put(&mut table, &[key], value.clone()));
        // `read_only` also locks a claim or a bucket as a whole. Where that is not wanted, a patch marks the mounts.
        let is_written = volume["csi"]["readOnly"] == false || all_mounts.iter().any(|(_, it)| it["readOnly"] != true);
        if !is_written || !is_claim(volume) {
            put(&mut table, &["read_only"], first["readOnly"].clone());
        }
        put(&mut table, &["sub_path"], first["subPath"].clone());
        let on: Vec<_> = mounts.iter().filter(|(_, mount)| mount == first).map(|(it, _)| name(it)).collect();
        let is_everywhere = is_pathways && on.len() > 1 && on.len() == containers;
        let on = if is_everywhere { vec![if wanted.has_accelerators() { "worker" } else { "head" }] } else { on };
        put(&mut table, &["on"], (on != *main).then_some(on));
        put(keys, &["mounts", name(volume)], table);
    }
}

/// Each volume's mounts, with their containers.
fn mounts_by_volume(pod: &PodTemplate) -> HashMap<&str, Vec<(&Value, &Value)>> {
    let mut grouped = HashMap::<_, Vec<_>>::new();
    for (container, mount) in mounts(pod) {
        grouped.entry(name(mount)).or_default().push((container, mount));
    }
    grouped
}

/// The mounts, by container and path.
fn mounts_by_path(pod: &PodTemplate) -> HashMap<(&str, &str), &Value> {
    mounts(pod).map(|(container, mount)| ((name(container), text(&mount["mountPath"])), mount)).collect()
}

fn mounts(pod: &PodTemplate) -> impl Iterator<Item = (&Value, &Value)> {
    pod.containers().flat_map(|container| items(&container["volumeMounts"]).iter().map(move |mount| (container, mount)))
}

fn mount_at<'a>(container: &'a Value, path: &str) -> Option<&'a Value> {
    items(&container["volumeMounts"]).iter().find(|mount| mount["mountPath"] == path)
}

/// The memory-backed volume at /dev/shm.
fn shm(pod: &PodTemplate) -> Option<&Value> {
    let mount = pod.containers().find_map(|container| mount_at(container, SHM_PATH))?;
    named(&pod.spec["volumes"], name(mount)).filter(|volume| volume["emptyDir"]["medium"] == "Memory")
}

fn kind(volume: &Value) -> Option<(&str, &Value)> {
    entries(volume).find(|(field, _)| *field != "name").map(|(field, source)| (field.as_str(), source))
}

/// A PersistentVolumeClaim, or a CSI volume such as a bucket.
fn is_claim(volume: &Value) -> bool {
    matches!(kind(volume), Some(("persistentVolumeClaim" | "csi", _)))
}

fn source(volume: &Value, pod: &PodTemplate, claims: usize) -> Option<Value> {
    let (kind, source) = kind(volume)?;
    Some(match (kind, text(&source["driver"]).split('.').next()) {
        ("secret", _) => json!({"secret": source["secretName"]}),
        ("configMap", _) => json!({"config_map": source["name"]}),
        ("hostPath", _) => json!({"host_path": source["path"], "host_path_type": source["type"]}),
        ("emptyDir", _) => {
            json!({"empty": if source["medium"] == "Memory" { "memory" } else { "disk" }, "size": source["sizeLimit"]})
        }
        ("persistentVolumeClaim", _) => {
            json!({"pvc": source["claimName"], "driver": driver(volume, pod, claims)})
        }
        ("csi", Some("phase1-checkpoint")) => json!({"checkpoint": "ramdisk"}),
        ("csi", Some("multitier-checkpoint")) => json!({"checkpoint": "multi-tier"}),
        ("csi", Some("gcsfuse")) => bucket(&source["volumeAttributes"], pod),
        _ => return None,
    })
}

fn bucket(attributes: &Value, pod: &PodTemplate) -> Value {
    let mut options = text(&attributes["mountOptions"]);
    let is_cached = fuse::option(options, fuse::CACHE_SIZE).is_some_and(|size| size != "0");
    let cache = match named(&pod.spec["volumes"], fuse::CACHE_VOLUME) {
        _ if !is_cached => None,
        None => Some("disk"),
        Some(volume) => (volume["emptyDir"]["medium"] == "Memory").then_some("memory"),
    };
    if cache.is_some() {
        options = options.strip_suffix(&format!(",{}:{}", fuse::CACHE_SIZE, fuse::UNLIMITED)).unwrap_or(options);
    }
    let options = (options != "implicit-dirs").then_some(options);
    json!({"bucket": attributes["bucketName"], "options": options, "cache": cache})
}

/// A pod's annotation does not say which claim it is for, unless there is only one or the name tells.
fn driver(volume: &Value, pod: &PodTemplate, claims: usize) -> Option<&'static str> {
    ["gcsfuse", "parallelstore"].into_iter().find(|driver| {
        pod.metadata["annotations"][&format!("gke-{driver}/volumes")] == "true"
            && (claims == 1 || name(volume).contains(driver))
    })
}

/// Gives a volume pwc's name if pwc adds the same volume, and a new name if its own clashes with one of pwc's.
pub fn rename_volumes(wanted: &mut PodTemplate, built: &PodTemplate) {
    let is_alike = |a: &Value, b: &Value| {
        let identity =
            |volume| kind(volume).map(|(kind, it)| (kind, ["path", "medium", "driver"].map(|field| &it[field])));
        identity(a) == identity(b)
    };
    let (mounts_of, built_mounts) = (mounts_by_volume(wanted), mounts_by_path(built));
    let (volumes, built_volumes) = (by_name(&wanted.spec["volumes"]), by_name(&built.spec["volumes"]));
    let rename = |volume: &Value| {
        let mut twins = mounts_of.get(name(volume)).into_iter().flatten().filter_map(|(container, mount)| {
            let twin = built_mounts.get(&(name(container), text(&mount["mountPath"])))?;
            built_volumes.get(name(twin))
        });
        let new = match (twins.find(|twin| is_alike(volume, twin)), built_volumes.get(name(volume))) {
            (Some(twin), _) => name(twin).to_owned(),
            (None, Some(same_name)) if !is_alike(volume, same_name) => format!("{}-2", name(volume)),
            _ => return None,
        };
        (!volumes.contains_key(new.as_str())).then(|| (name(volume).to_owned(), new))
    };
    let renames: HashMap<_, _> = items(&wanted.spec["volumes"]).iter().filter_map(rename).collect();
    let apply = |item: &mut Value| {
        let new = renames.get(name(item)).cloned();
        put(item, &["name"], new);
    };
    items_mut(&mut wanted.spec, "volumes").for_each(apply);
    wanted.containers_mut().flat_map(|container| items_mut(container, "volumeMounts")).for_each(apply);
}

//! Recognises a Pathways cluster by its programs' flags, whatever its containers and jobs are called.

use super::draft::{Reading, SpecDraft};
use super::pod_template::{EXCLUSIVE, PodTemplate, WORKER, flag, has_accelerators, variable};
use super::variables;
use super::workload::{PodDraft, WorkloadDraft};
use super::{command, container, hosts, inheritance, xla_flags};
use crate::base::json::{Value, json};
use crate::base::wording::quoted;
use crate::hardware::{self, Hardware};
use crate::import::json::{common, entries, entry, get, is_empty, items, name, named, push, put, take, text, texts};
use crate::ir::{
    COLOCATED_CONTAINER, COLOCATED_SHM_PATH, ELASTIC_FLAG, HEAD_JOB, LIBTPU_VARIABLE, MANAGER_CONTAINER, MANAGER_PORT,
    PATHWAYS_REPOSITORY, PROXY_CONTAINER, PROXY_IMAGE, SERVER_IMAGE, WORKER_CONTAINER, head_host,
};

const ADDRESS: &str = "resource_manager_address";
const SHM_FLAG: &str = "cloud_pathways_sidecar_shm_directory";

/// Flags and variables by which the components find each other. pwc's own take their place.
const WIRING_FLAGS: &[&str] = &[ADDRESS, "node_type", "instance_count", "expected_instances", "virtual_slices"];
pub const WIRING_VARIABLES: &[&str] = &[
    "PATHWAYS_HEAD",
    "PWC_REPLICA",
    "HOST_ADDRESS",
    "JOBSET_NAME",
    "REPLICATED_JOB_NAME",
    "JAX_BACKEND_TARGET",
    "MEGASCALE_NUM_SLICES",
    "MEGASCALE_SLICE_ID",
    "MEGASCALE_COORDINATOR_ADDRESS",
];

pub fn is_present(workload: &Value) -> bool {
    workload.to_string().contains("--node_type=resource_manager")
}

/// The name of the group for the pod at `index`. A lone group of workers gets the default name.
pub fn group_name(workload: &WorkloadDraft, index: usize) -> &str {
    if workload.pods.len() <= 2 {
        return WORKER;
    }
    match workload.pods.get(index) {
        Some(pod) if pod.copies.is_empty() => &pod.wanted.name,
        Some(pod) => pod.wanted.name.strip_suffix("-0").unwrap_or(&pod.wanted.name),
        None => WORKER,
    }
}

/// pwc's name for a container that is part of Pathways.
fn component(container: &Value, pod: &PodTemplate) -> Option<&'static str> {
    match flag(container, ADDRESS) {
        _ if flag(container, "node_type") == Some("resource_manager") => Some(MANAGER_CONTAINER),
        Some(_) if has_accelerators(container) => Some(WORKER_CONTAINER),
        Some(_) if text(&container["image"]).contains("proxy") || name(container).contains("proxy") => {
            Some(PROXY_CONTAINER)
        }
        _ => (pod.has_accelerators()
            && name(container).starts_with("colocated")
            && container["restartPolicy"] == "Always")
            .then_some(COLOCATED_CONTAINER),
    }
}

fn find<'a>(pod: &'a PodTemplate, wanted: &str) -> Option<&'a Value> {
    pod.containers().find(|container| component(container, pod) == Some(wanted))
}

pub fn recognise(draft: &mut SpecDraft) {
    let [workload] = draft.workloads.as_mut_slice() else {
        return;
    };
    let Some(keys) = keys(workload) else { return };
    inheritance::merge(&mut draft.top, &keys);
    let mut notes = Vec::new();
    for template in workload.pods.iter_mut().map(|pod| &mut pod.wanted) {
        let names = template.containers().filter_map(|it| Some((name(it).to_owned(), component(it, template)?)));
        let renames: Vec<_> = names.filter(|(old, new)| old != new).collect();
        for (old, new) in renames {
            notes.push(format!("container {} is now `{new}`", quoted(&old)));
            template.containers_mut().filter(|it| name(it) == old).for_each(|it| put(it, &["name"], new));
        }
    }
    if workload.pods.first().is_some_and(|head| head.wanted.replicated["replicas"].as_u64() > Some(1)) {
        fold_copies(workload);
    }
    for note in notes {
        draft.note_once(note);
    }
}

/// The keys of `[pathways]`. `None` unless the first pod is a head and every other is a worker.
fn keys(workload: &WorkloadDraft) -> Option<Value> {
    let (head, workers) = workload.pods.split_first()?;
    let (rm, proxy) = (find(&head.wanted, MANAGER_CONTAINER), find(&head.wanted, PROXY_CONTAINER));
    let is_worker = |pod: &PodDraft| {
        find(&pod.wanted, WORKER_CONTAINER).is_some()
            && hosts::hardware(&pod.wanted, Reading::Idiomatic).slice().is_some()
    };
    if !workers.iter().all(is_worker) || head.wanted.has_accelerators() {
        return None;
    }
    let server = workers.first().and_then(|pod| find(&pod.wanted, WORKER_CONTAINER));
    let has_program = items(&head.wanted.spec["containers"]).iter().any(|it| component(it, &head.wanted).is_none());
    let mut spec = json!({});
    let mode = match (rm, server, proxy) {
        (Some(_), Some(_), Some(_)) => (!has_program).then_some("headless"),
        (Some(_), Some(_), None) if !has_program => Some("shared"),
        (None, None, Some(proxy)) => {
            borrowed_slices(proxy, &mut spec)?;
            Some("client")
        }
        _ => return None,
    };
    let components: Vec<_> = [rm, proxy, server].into_iter().flatten().collect();
    let scratch =
        components.iter().find_map(|it| flag(it, "gcs_scratch_location").filter(|url| url.starts_with("gs://")))?;
    let mut put_key = |path: &[&str], value: Value| put(&mut spec, &[&["pathways"], path].concat(), value);
    put_key(&["scratch"], scratch.into());
    put_key(&["mode"], mode.into());
    let images = [(SERVER_IMAGE, "server_image", rm), (PROXY_IMAGE, "proxy_image", proxy)];
    let images: Vec<_> =
        images.into_iter().filter_map(|(name, key, it)| Some((name, key, text(&it?["image"])))).collect();
    let tags = images.iter().map(|(name, _, image)| image.strip_prefix(&format!("{PATHWAYS_REPOSITORY}/{name}:")));
    match common(tags).flatten().filter(|tag| !tag.contains('@')) {
        Some(tag) => put_key(&["version"], tag.into()),
        None => images.iter().for_each(|(_, key, image)| put_key(&[key], (*image).into())),
    }
    let libtpu = common(components.iter().map(|it| variable(it, LIBTPU_VARIABLE)));
    put_key(&["libtpu"], libtpu.flatten().into());

    if let Some(pod) = workers.first().map(|pod| &pod.wanted)
        && let Some(colocated) = find(pod, COLOCATED_CONTAINER)
    {
        put_key(&["colocated_python", "image"], colocated["image"].clone());
        let path = server.and_then(|server| flag(server, SHM_FLAG));
        let mount = items(&colocated["volumeMounts"]).iter().find(|mount| mount["mountPath"].as_str() == path);
        let volume = mount.and_then(|mount| named(&pod.spec["volumes"], name(mount)));
        put_key(&["colocated_python", "shm_path"], path.filter(|path| *path != COLOCATED_SHM_PATH).into());
        put_key(&["colocated_python", "shm_size"], volume.map(|it| it["emptyDir"]["sizeLimit"].clone()).into());
    }
    let elastic = proxy.and_then(|proxy| elastic_flag(proxy).and_then(|name| flag(proxy, name)?.parse::<u32>().ok()));
    put(&mut spec, &["elastic_slices"], elastic.filter(|slices| *slices > 0));
    Some(spec)
}

fn elastic_flag(proxy: &Value) -> Option<&'static str> {
    ["num_elastic_slices", ELASTIC_FLAG].into_iter().find(|name| flag(proxy, name).is_some())
}

/// A client's service and hardware keys.
fn borrowed_slices(proxy: &Value, spec: &mut Value) -> Option<()> {
    let address = flag(proxy, ADDRESS)?;
    let name = address.split(&format!("-{HEAD_JOB}-0-0.")).next().unwrap_or_default();
    let service = if address == format!("{}:{MANAGER_PORT}", head_host(name)) { name } else { address };
    let slices: Vec<_> = flag(proxy, "virtual_slices")?.split(',').collect();
    let shape = common(slices.iter())?;
    let (kind, topology) = shape.split_once(':')?;
    let borrowed @ Hardware::Tpu(_) = hardware::select(kind, topology.parse().ok(), None).ok()?.hardware else {
        return None;
    };
    put(spec, &["pathways", "service"], service);
    put(spec, &["accelerator"], borrowed.spelling().accelerator);
    put(spec, &["chips_per_host"], borrowed.spelling().chips_per_host);
    put(spec, &["slices"], (slices.len() > 1).then_some(slices.len()));
    Some(())
}

/// With several heads, a group has a replicated job for each head or each slice. Joins the jobs of one shape again.
fn fold_copies(workload: &mut WorkloadDraft) {
    for pod in workload.pods.split_off(1) {
        let shape = |pod: &PodDraft| (pod.wanted.spec["nodeSelector"].clone(), pod.wanted.job["parallelism"].clone());
        match workload.pods.iter_mut().skip(1).find(|group| shape(group) == shape(&pod)) {
            Some(group) => group.copies.push(pod.wanted),
            None => workload.pods.push(pod),
        }
    }
}

/// Keys that only the head (index 0) or the workers have.
pub fn absorb_pod(index: usize, pod: &mut PodDraft, built: &PodTemplate, top: &mut Value) {
    // All groups share `[pathways]`, so only the head and the first group fill it in. Other groups use patches.
    let tables = take(&mut pod.keys, &["pathways"]);
    if index < 2 {
        for (key, value) in entries(&tables) {
            if value.is_object() {
                inheritance::merge(entry(top, &["pathways", key]), value);
            } else {
                put(top, &["pathways", key], value.clone());
            }
        }
    }
    let wanted = &pod.wanted;
    let keeps_apart = |pod: &PodTemplate| !pod.spec["affinity"]["podAntiAffinity"].is_null();
    if index == 0 && keeps_apart(built) && !keeps_apart(wanted) && get(&wanted.replicated, &EXCLUSIVE).is_null() {
        put(&mut pod.keys, &["exclusive"], false);
    }
    if index == 1 && wanted.job["backoffLimit"] != built.job["backoffLimit"] {
        let [limit, hosts] = ["backoffLimit", "parallelism"].map(|field| wanted.job[field].as_u64());
        put(top, &["max_slice_restarts"], limit.zip(hosts).and_then(|(limit, hosts)| limit.checked_div(hosts)));
    }
}

/// The keys of `[pathways]` for what a component has beyond pwc's own.
pub fn absorb(wanted: &Value, built: &Value, table: &str, keys: &mut Value) {
    let given = texts(&built["args"]);
    for argument in texts(&wanted["args"]).into_iter().filter(|argument| !given.contains(argument)) {
        let (name, value) = argument.trim_start_matches('-').split_once('=').unwrap_or((argument, ""));
        if WIRING_FLAGS.contains(&name) {
            continue;
        } else if elastic_flag(wanted) == Some(name) && elastic_flag(built).is_some() {
            put(keys, &["pathways", "elastic_flag"], name);
        } else if name == "instance_type" && flag(built, name).is_some() {
            put(keys, &["pathways", "instance_type"], value);
        } else if table == "proxy" && name.starts_with("xla_") && argument.contains('=') {
            let typed = xla_flags::typed(value);
            put(keys, &["pathways", "xla_flags", name], typed.unwrap_or_else(|| command::unescape(value).into()));
        } else {
            push(keys, &["pathways", table, "args"], command::unescape(argument));
        }
    }
    let mut own = json!({});
    variables::absorb(wanted, built, &mut own);
    container::resources(wanted, built, &mut own);
    container::ports(wanted, built, &mut own);
    put(&mut own, &["privileged"], wanted["securityContext"]["privileged"].clone());
    if !is_empty(&own) {
        inheritance::merge(entry(keys, &["pathways", table]), &own);
    }
}

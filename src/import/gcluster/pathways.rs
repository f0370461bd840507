//! `--pathways`, and the flags that start with it.

use crate::base::wording::Invalid;
use crate::import::command_line::Translator;
use crate::import::json::{put, take};
use crate::k8s::labels::gke;

pub fn translate(to: &mut Translator) -> Result<(), Invalid> {
    let scratch = to.required("--pathways-gcs-location")?;
    to.set("pathways.scratch", scratch);
    to.pathways_image("--pathways-proxy-server-image", "pathways.proxy_image", "proxy_server");
    component(to, "proxy", "proxy")?;
    match to.flags.text("--pathways-head-np") {
        Some(pool) => put(&mut to.spec, &["head", "node_selector", gke::NODE_POOL], pool),
        None => {
            let note = "gcluster puts the head in the node pool `cpu-np` or `pathways-np`, and pwc on any node without \
                        TPUs; `head.node_selector` chooses one";
            to.notes.push(note.into());
        }
    }
    if let Some(service) = to.flags.text("--pathways-run-sps-workload") {
        to.set("pathways.mode", "client");
        to.set("pathways.service", service);
        // A client has no workers to place.
        take(&mut to.spec, &["avoid_nodes"]);
        return Ok(());
    }

    if to.flags.switch("--pathways-deploy-sps") {
        to.flags.discard("--pathways-headless");
        to.set("pathways.mode", "shared");
        take(&mut to.spec, &["pathways", "proxy_image"]);
    } else if to.flags.switch("--pathways-headless") {
        to.set("pathways.mode", "headless");
    }
    to.pathways_image("--pathways-server-image", "pathways.server_image", "server");
    let worker_image = to.flags.text("--pathways-worker-image").filter(|it| to.spec["pathways"]["server_image"] != *it);
    to.set("pathways.worker.patch.container.image", worker_image);
    to.copy("--pathways-colocated-python-sidecar-image", "pathways.colocated_python.image");
    component(to, "server", "rm")?;
    component(to, "worker", "worker")?;
    if let Some(elastic) = to.flags.number("--pathways-elastic-slices")?.filter(|slices| *slices > 0) {
        to.set("elastic_slices", elastic);
        let restarts = to.flags.number("--pathways-max-slice-restarts")?;
        to.set("max_slice_restarts", restarts.unwrap_or(1));
    }
    Ok(())
}

/// `part` is gcluster's name for one of Pathways' programs, and `table` is pwc's.
fn component(to: &mut Translator, part: &str, table: &str) -> Result<(), Invalid> {
    let arguments = to.flags.text(&format!("--pathways-{part}-args")).unwrap_or_default();
    let arguments: Vec<_> = arguments.split_whitespace().collect();
    to.set(&format!("pathways.{table}.args"), (!arguments.is_empty()).then_some(arguments));
    to.variables_from(&format!("--pathways-{part}-env"), &["pathways", table, "env"])
}

//! `[debug]` and `[tensorboard]`.

use super::draft::SpecDraft;
use super::pod_template::variable;
use super::xpk_wrapper;
use crate::base::json::Value;
use crate::import::json::{items, put, text};
use crate::ir::{STACK_TRACES_CONTAINER, XLA_DUMP_CONTAINER};

pub fn recognise(draft: &mut SpecDraft) {
    let top = &mut draft.top;
    for pod in draft.workloads.iter_mut().flat_map(|workload| &mut workload.pods).map(|pod| &mut pod.wanted) {
        xpk_wrapper::remove(pod, top, &mut draft.notes);
        if !pod.container(STACK_TRACES_CONTAINER).is_null() {
            put(top, &["debug", "stack_traces"], true);
        }
        put(top, &["debug", "xla_dump"], dump_location(pod.container(XLA_DUMP_CONTAINER)));
        for container in pod.containers() {
            if variable(container, "TPU_VMODULE") == Some("real_program_continuator=1") {
                put(top, &["debug", "logs"], true);
            }
            let names = ["UPLOAD_DATA_TO_TENSORBOARD", "TENSORBOARD_PROJECT", "TENSORBOARD_REGION", "TENSORBOARD_NAME"];
            if let [Some("True"), Some(project), Some(region), Some(name)] = names.map(|it| variable(container, it)) {
                for (key, value) in [("project", project), ("region", region), ("name", name)] {
                    put(top, &["tensorboard", key], value);
                }
                put(top, &["tensorboard", "experiment"], variable(container, "EXPERIMENT_NAME"));
            }
        }
    }
}

/// Where pwc's own uploader sends the dump.
fn dump_location(uploader: &Value) -> Option<&str> {
    let values = items(&uploader["env"]).iter().map(|variable| &variable["value"]);
    let mut words = items(&uploader["args"]).iter().chain(items(&uploader["command"])).chain(values).map(text);
    words.find(|word| word.starts_with("gs://"))
}

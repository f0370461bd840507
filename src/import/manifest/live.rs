//! Removes what Kueue writes into a workload when it admits it. Applied again, those fields stop it from starting.

use super::draft::SpecDraft;
use crate::base::json::Value;
use crate::import::json::{entries, name, take, take_items};
use crate::k8s::labels::kueue;

pub fn strip(draft: &mut SpecDraft) {
    let mut was_admitted = false;
    for workload in &mut draft.workloads {
        strip_metadata(&mut workload.object["metadata"]);
        for pod in workload.pods.iter_mut().map(|pod| &mut pod.wanted) {
            was_admitted |= strip_metadata(&mut pod.metadata);
            // On an LWS, Kueue copies these from the workload into its templates.
            for label in [kueue::QUEUE, kueue::PRIORITY_CLASS] {
                if pod.metadata["labels"][label] == workload.object["metadata"]["labels"][label] {
                    take(&mut pod.metadata, &["labels", label]);
                }
            }
            take_items(&mut pod.spec, &["schedulingGates"], |gate| name(gate).starts_with(kueue::PREFIX));
        }
    }
    if was_admitted {
        draft.notes.push(
            "the labels, annotations and scheduling gates that Kueue added are left out. It also adds a flavor's node \
             labels and tolerations, which look like your own: delete any that you did not ask for"
                .into(),
        );
    }
}

/// Whether there was anything to remove.
fn strip_metadata(metadata: &mut Value) -> bool {
    let mut is_changed = false;
    for table in ["labels", "annotations"] {
        let keys = entries(&metadata[table]).map(|(key, _)| key.clone());
        for key in keys.filter(|key| kueue::is_written_by_kueue(key)).collect::<Vec<_>>() {
            is_changed |= !take(metadata, &[table, &key]).is_null();
        }
    }
    is_changed
}

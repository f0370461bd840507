//! The workload that an autoscaler or a Service points at, and how many replicas a workload has.

use super::cursor::Cursor;
use super::rollout::RollingUpdate;
use crate::base::json::Value;
use crate::base::source::At;
use crate::k8s::{Kind, Object, labels};

/// The kind and the name of the workload that an autoscaler scales, or whose pods a Service selects.
pub fn target(companion: &Value) -> Option<(Kind, &str)> {
    let spec = &companion["spec"];
    match Kind::of(companion)? {
        Kind::HorizontalPodAutoscaler => Kind::of(&spec["scaleTargetRef"]).zip(spec["scaleTargetRef"]["name"].as_str()),
        Kind::Service => [(Kind::JobSet, labels::jobset::NAME), (Kind::LeaderWorkerSet, labels::lws::NAME)]
            .into_iter()
            .find_map(|(kind, label)| Some((kind, spec["selector"][label].as_str()?))),
        _ => None,
    }
}

/// Whether `object` is an autoscaler of `workload`: it names its kind and its name, from the same namespace.
pub fn scales(object: &Value, workload: &Value) -> bool {
    // A namespace that is left out is whichever the object is applied to.
    let namespaces = object["metadata"]["namespace"].as_str().zip(workload["metadata"]["namespace"].as_str());
    object["kind"] == Kind::HorizontalPodAutoscaler
        && target(object).is_some_and(|(kind, name)| workload["kind"] == kind && workload["metadata"]["name"] == name)
        && namespaces.is_none_or(|(ours, theirs)| ours == theirs)
}

pub fn autoscaler<'a>(workload: Cursor, objects: &'a [Object]) -> Option<Cursor<'a>> {
    objects.iter().find(|object| scales(&object.value, workload.value)).map(Cursor::root)
}

/// The range in which a workload's replicas stay between rollouts. A JobSet is one replica.
#[derive(Clone, Copy)]
pub struct Replicas {
    pub fewest: At<i64>,
    pub most: At<i64>,
}

pub fn replicas(workload: Cursor, objects: &[Object]) -> Replicas {
    let count = |field: Cursor| At::new(field.int().unwrap_or(1), field.span());
    match autoscaler(workload, objects).map(|autoscaler| autoscaler.get("spec")) {
        Some(spec) => Replicas { fewest: count(spec.get("minReplicas")), most: count(spec.get("maxReplicas")) },
        None => {
            let fixed = count(workload.at(&["spec", "replicas"]));
            Replicas { fewest: fixed, most: fixed }
        }
    }
}

/// The most replicas of an LWS that can exist at once: scaled all the way up, in the middle of a rollout.
pub fn peak_replicas(lws: Cursor, objects: &[Object]) -> i64 {
    // The set starts at its own count, even if an autoscaler then lowers it.
    let initial = lws.at(&["spec", "replicas"]).int().unwrap_or(1);
    let most = initial.max(*replicas(lws, objects).most);
    most.saturating_add(RollingUpdate::of(lws).most_extra(most).unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use crate::base::json::json;

    use super::*;

    #[test]
    fn an_autoscaler_finds_its_workload_by_kind_name_and_namespace() {
        let set = json!({"kind": "LeaderWorkerSet", "metadata": {"name": "a", "namespace": "x"}});
        for (kind, name, namespace, expected) in [
            ("LeaderWorkerSet", "a", Some("x"), true),
            ("LeaderWorkerSet", "a", None, true),
            ("LeaderWorkerSet", "a", Some("y"), false),
            ("LeaderWorkerSet", "b", Some("x"), false),
            ("Deployment", "a", Some("x"), false),
        ] {
            let autoscaler = json!({
                "kind": "HorizontalPodAutoscaler",
                "metadata": {"namespace": namespace},
                "spec": {"scaleTargetRef": {"kind": kind, "name": name}},
            });
            assert_eq!(scales(&autoscaler, &set), expected, "{autoscaler}");
        }
    }
}

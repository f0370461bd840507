//! The escape hatch: raw Kubernetes fields, read into Kubernetes' own types to check them.

use std::marker::PhantomData;
use std::sync::Arc;

use k8s_openapi::api::batch::v1::JobSpec;
use k8s_openapi::api::core::v1::{Container, PodSpec};
use schemars::{JsonSchema, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::Words;
use crate::base::json::{Value as Json, to_value};
use crate::base::source::At;
use crate::base::units::inline_schema;
use crate::document::{Both, Node, Value};
use crate::k8s::jobset::JobSet;
use crate::k8s::lws::LeaderWorkerSet;
use crate::k8s::{Origins, item_name};

keys! {
    pub struct PatchKeys {
        /// Fields of the Container.
        pub container: Option<At<Fields<Container>>>,
        /// Fields of every Container in the pods, including those that pwc adds. A container's own patch overrides
        /// these.
        pub all_containers: Option<At<Fields<Container>>>,
        /// Fields of the PodSpec.
        pub pod: Option<At<Fields<PodSpec>>>,
        /// Fields of the JobSpec.
        pub job: Option<At<Fields<JobSpec>>>,
        /// Fields of the JobSet, when it is the target.
        pub jobset: Option<At<Fields<JobSet>>>,
        /// Fields of the LeaderWorkerSet, when it is the target.
        pub lws: Option<At<Fields<LeaderWorkerSet>>>,
        /// Fields to delete before the rest of the patch is merged. A list item goes by its name, as in
        /// `"pod.volumes.shared-tmp"`.
        pub remove: Words,
    }
}

/// The patch beside a table that becomes one whole object.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, bound = "T: Default + Serialize + DeserializeOwned")]
#[schemars(rename = "ObjectPatchKeys", bound = "T: Default")]
pub struct ObjectPatchKeys<T> {
    /// Fields of the object.
    pub object: Option<At<Fields<T>>>,
    /// Fields to delete before `object` is merged, such as `"object.metadata.labels"`.
    pub remove: Words,
}

/// Some of the fields of a `T`: just those that were written, and where.
#[derive(Clone, Debug)]
pub struct Fields<T> {
    pub written: Arc<(Json, Origins)>,
    kind: PhantomData<T>,
}

impl<'de, T: Serialize + DeserializeOwned> Deserialize<'de> for Fields<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Both(typed, written) = Both::<Box<T>, Node>::deserialize(deserializer)?;
        let mut value = to_value(&typed);
        let mut origins = keep_written(&mut value, &written, "");
        // Faults elsewhere in the object must not be blamed on this patch.
        (origins.span, origins.key) = (None, None);
        Ok(Self { written: Arc::new((value, origins)), kind: PhantomData })
    }
}

/// Removes the fields that the user did not write. Reading into Kubernetes' types gives required fields their defaults,
/// which would overwrite pwc's values.
fn keep_written(value: &mut Json, written: &Node, field: &str) -> Origins {
    let mut origins = Origins::default();
    match (value, &written.value) {
        (Json::Object(fields), Value::Table(table)) => {
            fields.retain(|name, _| table.contains_key(name.as_str()));
            for (name, value) in fields.iter_mut() {
                if let Some(node) = table.get(name.as_str()) {
                    *origins.entry(&[name]) = keep_written(value, node, name);
                }
            }
        }
        (Json::Array(items), Value::List(nodes)) => {
            for (index, (item, node)) in items.iter_mut().zip(nodes).enumerate() {
                let inner = keep_written(item, node, "");
                origins.entry(&[item_name(field, item, index)]).absorb(inner);
            }
        }
        _ => {}
    }
    origins.span = Some(written.span);
    origins.key = Some(written.key);
    origins
}

inline_schema!([T] Fields<T>, |_| json_schema!({ "type": "object" }));

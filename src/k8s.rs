//! Kubernetes objects: the kinds that k8s-openapi lacks, and finished objects that remember their origins.

pub mod compute_domain;
pub mod defaults;
mod drafts;
pub mod fuse;
pub mod image;
pub mod jobset;
mod kind;
pub mod kueue;
pub mod labels;
pub mod lws;
mod merge_keys;
pub mod names;
mod origins;
pub mod since;
mod versions;
pub mod view;
pub mod yaml;

use std::sync::Arc;

pub use drafts::{Draft, Patch, PendingPatch, Removal, Trace};
pub use kind::Kind;
pub use merge_keys::{index_name, item_name, list_key};
pub use origins::Origins;
pub use versions::{Release, Versions};

use crate::base::json::Value;

/// Declares structs in Kubernetes' style: camel-case fields, each optional and left out when unset.
macro_rules! resource {
    ($(struct $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty,)* })*) => {
        $(#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name {
            $($(#[$attribute])*
            #[serde(skip_serializing_if = "Option::is_none")]
            pub $field: Option<$type>,)*
        })*
    };
}
use resource;

/// An object as the cluster will receive it.
#[derive(Clone, Debug)]
pub struct Object {
    pub value: Value,
    /// Shared between the runs of a sweep, where they are alike.
    pub origins: Arc<Origins>,
}

impl Object {
    /// Its `kind` as written, which a patch can make any text.
    pub fn kind(&self) -> &str {
        text(&self.value["kind"])
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.kind() == kind.name()
    }

    pub fn name(&self) -> &str {
        text(&self.value["metadata"]["name"])
    }

    pub fn namespace(&self) -> Option<&str> {
        self.value["metadata"]["namespace"].as_str()
    }
}

/// A list's items, and none for anything else.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A string's text, and empty text for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

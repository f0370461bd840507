//! What exists in the cluster.

use crate::k8s::Versions;

#[derive(Clone, Debug, Default)]
pub struct Cluster {
    pub versions: Versions,
}

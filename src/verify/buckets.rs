//! Buckets that a container could not use, for its user or its network.

use super::report::Blame;
use crate::base::diagnostic::{Sink, codes};
use crate::base::wording::quoted;
use crate::k8s::fuse;
use crate::k8s::labels::gke;
use crate::k8s::view::{Cursor, PodSet};

pub fn check(pods: &PodSet, sink: &mut Sink) {
    let volumes = pods.spec().get("volumes").items();
    for volume in volumes.filter(|volume| volume.at(&["csi", "driver"]).text() == gke::FUSE_DRIVER) {
        check_account(volume, pods.spec(), sink);
        for container in pods.containers() {
            check_owner(volume, container, pods.spec(), sink);
        }
    }
}

fn check_account(volume: Cursor, pod: Cursor, sink: &mut Sink) {
    let (network, account) = (pod.get("hostNetwork"), pod.get("serviceAccountName"));
    let attribute = volume.at(&["csi", "volumeAttributes", gke::FUSE_POD_ACCOUNT]);
    // Whoever removes the attribute wants the node's account.
    if network.is_true() && account.is_set() && !attribute.exists() && !attribute.is_replaced() {
        let message = format!("this bucket is opened with the node's account, not {}", quoted(account.text()));
        volume
            .report(sink, codes::BUCKET_NODE_ACCOUNT, message)
            .also(network.span(), "because the pod is on the host's network")
            .help(format!(
                "from GKE 1.33.3 the volume attribute `{}` mends that, and pwc sets it for `host_network` with \
                 `service_account`; before, give the node's account access",
                gke::FUSE_POD_ACCOUNT
            ));
    }
}

fn check_owner(volume: Cursor, container: Cursor, pod: Cursor, sink: &mut Sink) {
    let setting = |field| {
        let own = container.at(&["securityContext", field]);
        if own.exists() { own } else { pod.at(&["securityContext", field]) }
    };
    let user = setting("runAsUser");
    let Some(uid @ 1..) = user.int() else { return };
    let mut mounts = container.get("volumeMounts").items();
    let writes = !volume.at(&["csi", "readOnly"]).is_true()
        && mounts.any(|mount| mount.get("name").value == volume.get("name").value && !mount.get("readOnly").is_true());
    let options = volume.at(&["csi", "volumeAttributes", "mountOptions"]).text();
    let is_opened = ["uid", "dir-mode"].iter().any(|name| fuse::option(options, name).is_some());
    // The driver gives the mount to the pod's `fsGroup`, and lets that group write.
    if writes && !is_opened && !pod.at(&["securityContext", "fsGroup"]).exists() {
        let gid = setting("runAsGroup").int().unwrap_or(uid);
        volume
            .report(sink, codes::BUCKET_OWNER, format!("only root may write this bucket, and user {uid} mounts it"))
            .also(user.span(), "the user")
            .help(format!("set the user with `run_as`, add `uid={uid},gid={gid}` to the mount's `options`, or set `read_only = true`"));
    }
}

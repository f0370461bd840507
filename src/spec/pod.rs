//! Keys of a pod.

use super::{Count, HelperKeys, Named, SharedMemory, Words};
use crate::base::source::At;
use crate::base::units::{Duration, Quantity};
use crate::document::{Either, Scalar};
use crate::ir::choices::{Checkpoint, HostPathType, Medium, TaintEffect, TolerationOperator};

keys! {
    pub struct PodKeys {
        /// The ServiceAccount that the pods run as.
        pub service_account: Option<At<String>>,
        /// The user and the group that the containers run as, and that own the volumes. Default: the image's.
        pub run_as: Option<At<RunAsKeys>>,
        /// Secrets for pulling images.
        pub pull_secrets: Words,
        /// Labels of the pods.
        pub pod_labels: Named<At<Scalar>>,
        /// Annotations of the pods. They replace pwc's of the same name.
        pub pod_annotations: Named<At<Scalar>>,
        /// JobSet: annotations of the Jobs that make the pods.
        pub job_annotations: Named<At<Scalar>>,
        /// The time between SIGTERM and SIGKILL. Default: Kubernetes' 30 seconds, or 5 minutes with
        /// `debug.xla_dump`.
        pub grace_period: Option<At<Duration>>,
        /// JobSet: how many failed pods of one Job are replaced, while the others run on, before the Job fails.
        /// Default: 0.
        pub max_pod_restarts: Option<At<Count<0>>>,
        /// JobSet: restarts a failed container inside its pod. The Job fails once its containers have restarted this
        /// many times in all. Default: 0.
        pub max_container_restarts: Option<At<Count<0>>>,
        /// JobSet: how long a pod may run on its node before it fails. Unlike `timeout`, it leaves out the wait for a
        /// node, and the pod may be restarted.
        pub pod_timeout: Option<At<Duration>>,
        /// A scheduler other than the default.
        pub scheduler: Option<At<String>>,
        /// Uses the node's network, and sets the DNS policy to match. Default: false.
        pub host_network: Option<At<bool>>,
        /// Makes `hostname` print the pod's full DNS name, by which its peers can reach it. Default: false.
        pub full_hostname: Option<At<bool>>,
        /// Entries for `/etc/hosts`: host names by IP address.
        pub host_aliases: Named<Words>,
        /// Node labels to require, besides the hardware's. A list of values means any of them.
        pub node_selector: Named<At<Either<Scalar, Vec<Scalar>>>>,
        /// Node labels to stay away from, each with a value or a list of values.
        pub avoid_nodes: Named<At<Either<Scalar, Vec<Scalar>>>>,
        /// Taints to tolerate, besides the hardware's.
        pub tolerations: Vec<At<TolerationKeys>>,
        /// The size of a memory-backed `/dev/shm`, or `false` for none. Default: unlimited on accelerator pods.
        pub shm: Option<At<SharedMemory>>,
        /// Kueue's topology-aware placement.
        pub place: Option<At<PlaceKeys>>,
        /// Containers that run beside the main one and never keep a finished job alive. One named as a sidecar of
        /// pwc's changes that sidecar.
        pub sidecars: Named<HelperKeys>,
        /// Containers that run to completion first, in the order written.
        pub init: Named<HelperKeys>,
        /// Volumes by name: a `path` and one source each.
        pub mounts: Named<MountKeys>,
    }

    pub struct RunAsKeys {
        /// A user ID. It is also a bucket's `uid`. Required.
        pub user: Option<At<Count<0>>>,
        /// A group ID. It is also the pod's `fsGroup` and a bucket's `gid`. Default: the image's.
        pub group: Option<At<Count<0>>>,
    }

    pub struct TolerationKeys {
        /// The taint's key. Left out, with `Exists`, it matches every taint.
        pub key: Option<At<String>>,
        /// Default: `Equal`.
        pub operator: Option<TolerationOperator>,
        /// The taint's value.
        pub value: Option<At<Scalar>>,
        /// Default: every effect.
        pub effect: Option<TaintEffect>,
        /// How long to stay on a node with a `NoExecute` taint.
        #[serde(rename = "tolerationSeconds")]
        pub seconds: Option<Count<0>>,
    }

    pub struct PlaceKeys {
        /// A node label whose value the pods must share. With several slices, each slice's pods must.
        pub required: Option<At<String>>,
        /// A node label whose value the pods share if they can.
        pub preferred: Option<At<String>>,
    }

    pub struct MountKeys {
        /// Where it appears in the container. Required.
        pub path: Option<At<String>>,
        /// Source: a Cloud Storage bucket through FUSE, as `"name"` or `"gs://name/dir"`.
        pub bucket: Option<At<String>>,
        /// Mount options for `bucket`, joined by commas. Default: `"implicit-dirs"`.
        pub options: Option<At<String>>,
        /// Where `bucket` keeps the files that have been read. A pod's buckets share one place. Default: no cache.
        pub cache: Option<At<Medium>>,
        /// Source: a PersistentVolumeClaim, as for Filestore, Lustre and disks.
        pub pvc: Option<At<String>>,
        /// The driver behind `pvc`, where it needs an annotation on the pod.
        pub driver: Option<At<Driver>>,
        /// Source: a Secret.
        pub secret: Option<At<String>>,
        /// Source: a ConfigMap.
        pub config_map: Option<At<String>>,
        /// Source: local files and folders, relative to the file that names them, and 1 MiB in all. Each arrives under
        /// its last name, and `"."` gives a folder's contents.
        pub files: Option<At<Words>>,
        /// Patterns to leave out of `files`, such as `"*.ckpt"`. In folders, dot files and `__pycache__` always are.
        pub exclude: Option<At<Words>>,
        /// Source: a path on the node.
        pub host_path: Option<At<String>>,
        /// What must be at `host_path` for the pod to start. The `OrCreate` kinds make it if it is missing.
        /// Default: no check.
        pub host_path_type: Option<At<HostPathType>>,
        /// Source: a directory that starts empty.
        pub empty: Option<At<Medium>>,
        /// The most that `empty` or `cache` may hold.
        pub size: Option<At<Quantity>>,
        /// Source: one of GKE's checkpoint drivers.
        pub checkpoint: Option<At<Checkpoint>>,
        /// Default: false.
        pub read_only: bool,
        /// Mounts only this directory of the source.
        pub sub_path: Option<At<String>>,
        /// Who gets it: containers by name, or every container in the pods of a group, `"head"`, `"leader"`,
        /// `"worker"` or `"all"`. Default: the main container.
        pub on: Option<At<Words>>,
    }
}

choices! {
    Driver { Gcsfuse, Parallelstore }
}

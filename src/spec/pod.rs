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
        /// Annotations of the pods. Each replaces one of the same name that pwc sets.
        pub pod_annotations: Named<At<Scalar>>,
        /// JobSet only: annotations of the Jobs that make the pods.
        pub job_annotations: Named<At<Scalar>>,
        /// The time between SIGTERM and SIGKILL. Default: Kubernetes' 30 seconds, or 5 minutes with
        /// `debug.xla_dump`.
        pub grace_period: Option<At<Duration>>,
        /// JobSet only: how many failed pods a Job may replace while its other pods keep running. One more failure
        /// fails the Job. Default: 0.
        pub max_pod_restarts: Option<At<Count<0>>>,
        /// JobSet only: restarts a failed container inside its pod. The Job fails once its containers have restarted
        /// this many times in all. Default: 0.
        pub max_container_restarts: Option<At<Count<0>>>,
        /// JobSet only: how long a pod may run on its node before it fails. Unlike `timeout`, this leaves out the wait
        /// for a node, and counts as an ordinary failure, after which the job may restart.
        pub pod_timeout: Option<At<Duration>>,
        /// A scheduler other than the default.
        pub scheduler: Option<At<String>>,
        /// Uses the node's network, and sets the DNS policy to match. Default: false.
        pub host_network: Option<At<bool>>,
        /// Makes `hostname` print the pod's full DNS name, by which its peers can reach it. Default: false.
        pub full_hostname: Option<At<bool>>,
        /// Entries for `/etc/hosts`: host names by IP address.
        pub host_aliases: Named<Words>,
        /// Labels that a node must have. pwc adds those of the hardware. A list of values means any of them.
        pub node_selector: Named<At<Either<Scalar, Vec<Scalar>>>>,
        /// Node labels to stay away from, each with a value or a list of values.
        pub avoid_nodes: Named<At<Either<Scalar, Vec<Scalar>>>>,
        /// Node taints to tolerate, written as in Kubernetes. pwc adds those of the hardware.
        pub tolerations: Vec<At<TolerationKeys>>,
        /// The size of a memory-backed `/dev/shm`, or `false` for none. Default: unlimited on accelerator pods.
        pub shm: Option<At<SharedMemory>>,
        /// Asks Kueue to keep the pods close together, such as in one block or rack.
        pub place: Option<At<PlaceKeys>>,
        /// Containers that run beside the main one, by name. They stop when it ends, so they never keep a finished job
        /// alive. A table with the name of one of pwc's own sidecars changes that sidecar.
        pub sidecars: Named<HelperKeys>,
        /// Containers that run to completion before the main one starts, by name, in the order written.
        pub init: Named<HelperKeys>,
        /// Volumes to mount, by name. Each has a `path` and one source, such as `bucket`, `pvc` or `files`.
        pub mounts: Named<MountKeys>,
    }

    pub struct RunAsKeys {
        /// The user ID. Mounted buckets get it as their `uid`. Required.
        pub user: Option<At<Count<0>>>,
        /// The group ID. It also becomes the pod's `fsGroup`, and the `gid` of mounted buckets. Default: the image's.
        pub group: Option<At<Count<0>>>,
    }

    pub struct TolerationKeys {
        /// The taint's key. Left out, with `Exists`, it matches every taint.
        pub key: Option<At<String>>,
        /// `Equal` matches a taint with this key and value, and `Exists` matches any value. Default: `Equal`.
        pub operator: Option<TolerationOperator>,
        /// The taint's value.
        pub value: Option<At<Scalar>>,
        /// The effect of the taints to tolerate. Default: every effect.
        pub effect: Option<TaintEffect>,
        /// How long to stay on a node with a `NoExecute` taint.
        #[serde(rename = "tolerationSeconds")]
        pub seconds: Option<Count<0>>,
    }

    pub struct PlaceKeys {
        /// A node label whose value the pods must share. With several slices, this holds within each slice.
        pub required: Option<At<String>>,
        /// A node label whose value the pods share if they can.
        pub preferred: Option<At<String>>,
    }

    pub struct MountKeys {
        /// Where the volume appears in the container. Required.
        pub path: Option<At<String>>,
        /// Source: a Cloud Storage bucket through FUSE, as `"name"` or `"gs://name/dir"`.
        pub bucket: Option<At<String>>,
        /// Mount options for `bucket`, joined by commas. Default: `"implicit-dirs"`.
        pub options: Option<At<String>>,
        /// Caches the files that are read from `bucket`, on disk or in memory. All the buckets of a pod share one
        /// cache. Default: no cache.
        pub cache: Option<At<Medium>>,
        /// Source: a PersistentVolumeClaim, as for Filestore, Lustre and disks.
        pub pvc: Option<At<String>>,
        /// The storage driver behind `pvc`. These drivers need an annotation on the pod, which pwc then adds.
        pub driver: Option<At<Driver>>,
        /// Source: a Secret.
        pub secret: Option<At<String>>,
        /// Source: a ConfigMap.
        pub config_map: Option<At<String>>,
        /// Source: local files and folders, which pwc ships in a ConfigMap of at most 1 MiB. Paths are relative to the
        /// file that names them. Each arrives under the last part of its path, and `"."` gives the contents of the
        /// folder.
        pub files: Option<At<Words>>,
        /// Patterns to leave out of `files`, such as `"*.ckpt"`. Dot files and `__pycache__` inside folders are always
        /// left out.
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
        /// Mounts the volume read-only. Default: false.
        pub read_only: bool,
        /// Mounts only this directory of the source.
        pub sub_path: Option<At<String>>,
        /// The containers that get this mount. Name containers, or name pods to reach all their containers: a group,
        /// `"head"`, `"leader"`, `"worker"` or `"all"`. Default: the main container.
        pub on: Option<At<Words>>,
    }
}

choices! {
    Driver { Gcsfuse, Parallelstore }
}

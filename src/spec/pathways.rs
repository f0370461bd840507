//! Keys of a Pathways cluster.

use super::{Arguments, ContainerKeys, Named, PatchKeys, PodKeys, Port, Resources, Variables, Words};
use crate::base::source::At;
use crate::base::units::Quantity;
use crate::document::Scalar;
use crate::ir::choices::PathwaysMode;

keys! {
    pub struct PathwaysKeys {
        /// A `gs://` location for Pathways' own files. Required.
        pub scratch: Option<At<String>>,
        /// The tag of the Pathways images, such as `"jax-0.12.0"`. Default: `latest`, with a warning.
        pub version: Option<At<String>>,
        /// The image of the resource manager and the workers. Without a tag, it gets `version`.
        pub server_image: Option<At<String>>,
        /// The image of the proxy. Without a tag, it gets `version`.
        pub proxy_image: Option<At<String>>,
        /// Which parts of Pathways run. `"job"` runs them all, with your program in the head. `"headless"` leaves out
        /// your program. `"shared"` also leaves out the proxy, and lends its slices to clients. `"client"` runs your
        /// program on slices that it borrows from a shared service. Default: `"job"`.
        pub mode: Option<At<PathwaysMode>>,
        /// In client mode, the service to borrow from: the name of the shared JobSet, or its resource manager's
        /// `host:port`.
        pub service: Option<At<String>>,
        /// XLA and TPU flags, by name and without the leading dashes. Those that start with `xla_` go to the proxy, and
        /// those that start with `megascale_` or `tpu_` to the workers.
        pub xla_flags: Named<At<Scalar>>,
        /// The path of a custom `libtpu.so` in the three Pathways containers.
        pub libtpu: Option<At<String>>,
        /// The instance type to give the resource manager, for images that spell it differently. Default: worked out
        /// from the hardware, such as `"tpuv6e:4x4"`.
        pub instance_type: Option<At<String>>,
        /// The name of the proxy's flag for `elastic_slices`, for images that spell it differently. Default:
        /// `"num_elastic_instances"`.
        pub elastic_flag: Option<At<String>>,
        /// A sidecar that runs your Python code beside each worker. In client mode, an empty table uses the sidecar of
        /// the shared service.
        pub colocated_python: Option<At<ColocatedPythonKeys>>,
        /// Changes to the resource manager's container, `pathways-rm`.
        pub rm: Option<At<ComponentKeys>>,
        /// Changes to the proxy's container, `pathways-proxy`.
        pub proxy: Option<At<ComponentKeys>>,
        /// Changes to the workers' container, `pathways-worker`.
        pub worker: Option<At<ComponentKeys>>,
    }

    pub struct ColocatedPythonKeys {
        #[serde(rename = "..container")]
        #[schemars(flatten)]
        pub container: ContainerKeys,
        /// The path at which the sidecar shares memory with the worker. Default: `/tmp/shared-memory`.
        pub shm_path: Option<At<String>>,
        /// The most memory that the sidecar and the worker may share. Default: unlimited.
        pub shm_size: Option<At<Quantity>>,
        /// Raw Kubernetes fields for this container. Only `container` and `remove` apply here.
        pub patch: PatchKeys,
    }

    /// Changes to one of the Pathways containers.
    pub struct ComponentKeys {
        /// Command-line flags to add. Each replaces one of the same name that pwc sets.
        pub args: Arguments,
        /// Environment variables, as for any container.
        pub env: Variables,
        /// Resources to request, by name. Each replaces pwc's default for that resource.
        pub resources: Resources,
        /// TCP ports by name, besides pwc's own.
        pub ports: Named<At<Port>>,
        /// Runs with the host's privileges. Default: false.
        pub privileged: Option<At<bool>>,
        /// Raw Kubernetes fields for this container. Only `container` and `remove` apply here.
        pub patch: PatchKeys,
    }

    pub struct HeadKeys {
        /// Keeps this head off any node that has another Pathways head. Default: true.
        pub exclusive: Option<At<bool>>,
        #[serde(rename = "..pod")]
        #[schemars(flatten)]
        pub pod: PodKeys,
        /// Raw Kubernetes fields for the head. Only `pod`, `job`, `all_containers` and `remove` apply here.
        pub patch: PatchKeys,
        /// Keys not to inherit from the top level, such as `"sidecars.metrics"`.
        #[serde(rename = "unset")]
        pub _unset: Words,
    }
}

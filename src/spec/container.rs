//! Keys of one container.

use super::{Count, Named, NumberOrText, PatchKeys, Port, Words};
use crate::base::source::At;
use crate::base::units::{Duration, Quantity};
use crate::document::{Either, LongForm, Scalar};
use crate::ir::choices::{PullPolicy, Shell};

pub type Arguments = Vec<At<Scalar>>;
pub type Variables = Named<At<Either<Scalar, VariableSourceKeys>>>;
pub type Resources = Named<At<Either<Quantity, BoundsKeys>>>;

impl LongForm for VariableSourceKeys {}
impl LongForm for BoundsKeys {}

keys! {
    pub struct ContainerKeys {
        /// The image. Required, except for Pathways without a program of yours.
        pub image: Option<At<String>>,
        /// When the image is pulled. Default: Kubernetes'.
        pub pull_policy: Option<At<PullPolicy>>,
        /// The working directory. Default: the image's.
        pub workdir: Option<At<String>>,
        /// Text is a script, which receives SIGTERM and whose exit status is the container's. A list is executed
        /// as it is. Default: the image's entry point.
        pub command: Option<At<Either<String, Arguments>>>,
        /// Arguments for the command. A script gets them as `"$@"`.
        pub args: Option<At<Arguments>>,
        /// More arguments, one `KEY=VALUE` for each entry, with the key as typed. They follow `args`, in order of first
        /// appearance. A layer or `--set` can change one of them.
        pub flags: Named<At<Scalar>>,
        /// What runs a script: `"bash"`, the default, with `-e -o pipefail`, or `"sh"`, with `-e`.
        pub shell: Option<At<Shell>>,
        /// Variables: a value, or a table that names its source. A value replaces pwc's of the same name, and
        /// includes it by naming itself, as in `"/x:$(LD_LIBRARY_PATH)"`.
        pub env: Variables,
        /// Secrets and ConfigMaps whose every key becomes a variable.
        pub env_from: Vec<At<BulkSourceKeys>>,
        /// Quantities by resource name. One value is both request and limit. The accelerator is added to them.
        pub resources: Resources,
        /// Devices to claim through Dynamic Resource Allocation, by the claim's name. Needs Kubernetes 1.34.
        pub claims: Named<ClaimKeys>,
        /// TCP ports by name.
        pub ports: Named<At<Port>>,
        /// Health checks.
        pub probes: Option<At<Box<ProbesKeys>>>,
        /// Gives the container a terminal and keeps its input open, for `kubectl attach -it`. Default: false.
        pub tty: Option<At<bool>>,
        /// Runs with the host's privileges. Default: false.
        pub privileged: Option<At<bool>>,
        /// Linux capabilities to add, such as `"SYS_PTRACE"`.
        pub capabilities: Vec<At<String>>,
    }

    /// A sidecar or an init container. It inherits nothing.
    pub struct HelperKeys {
        #[serde(rename = "..container")]
        #[schemars(flatten)]
        pub container: ContainerKeys,
        /// The pods that get it: `"all"`, `"head"`, `"leader"`, `"worker"` or groups. Default: those that hold
        /// the main container, or the head if there is none.
        pub on: Option<At<Words>>,
        /// Raw Kubernetes fields: `container` and `remove`.
        pub patch: PatchKeys,
    }

    pub struct VariableSourceKeys {
        /// A Secret, with `key`.
        pub secret: Option<At<String>>,
        /// A ConfigMap, with `key`.
        pub config_map: Option<At<String>>,
        /// The entry of the Secret or ConfigMap.
        pub key: Option<At<String>>,
        /// A field of the pod, such as `"status.podIP"`.
        pub field: Option<At<String>>,
        /// Starts the container without the variable if the Secret, the ConfigMap or its `key` is missing.
        /// Default: false.
        pub optional: Option<At<bool>>,
    }

    pub struct BulkSourceKeys {
        /// A Secret.
        pub secret: Option<At<String>>,
        /// A ConfigMap.
        pub config_map: Option<At<String>>,
        /// Starts the container without these variables if the Secret or ConfigMap is missing. Default: false.
        pub optional: bool,
    }

    pub struct BoundsKeys {
        /// What the scheduler sets aside. Default: the limit.
        pub request: Option<At<Quantity>>,
        /// The most that the container may use. Default: no limit.
        pub limit: Option<At<Quantity>>,
    }

    /// One of `class` and `template`.
    pub struct ClaimKeys {
        /// A DeviceClass, such as `"mrdma.google.com"`. pwc emits a ResourceClaimTemplate for it.
        pub class: Option<At<String>>,
        /// How many devices of `class` each pod gets. Default: 1.
        pub count: Option<At<Count<1, 32>>>,
        /// A ResourceClaimTemplate that exists already.
        pub template: Option<At<String>>,
    }

    pub struct ProbesKeys {
        /// Holds the other probes back until it passes.
        pub startup: Option<At<ProbeKeys>>,
        /// Whether the pod takes traffic.
        pub readiness: Option<At<ProbeKeys>>,
        /// Restarts the container when it fails.
        pub liveness: Option<At<ProbeKeys>>,
    }

    /// One of `http`, `tcp`, `grpc` and `exec`, and its timing.
    pub struct ProbeKeys {
        /// A path to GET, with `port`.
        pub http: Option<At<String>>,
        /// The port for `http`, by number or name.
        pub port: Option<At<NumberOrText>>,
        /// A port that must accept connections, by number or name.
        pub tcp: Option<At<NumberOrText>>,
        /// A port that serves gRPC health checks.
        pub grpc: Option<At<Port>>,
        /// A command that must exit 0.
        pub exec: Option<At<Arguments>>,
        /// The wait before the first try.
        pub delay: Option<At<Duration>>,
        /// The time between tries.
        pub period: Option<At<Duration>>,
        /// How long one try may take.
        pub timeout: Option<At<Duration>>,
        /// Failures in a row that count as failing.
        pub failures: Option<At<Count<1>>>,
    }
}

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
        /// The container image. Required, except in a Pathways mode that runs no program of yours.
        pub image: Option<At<String>>,
        /// When the image is pulled. Default: Kubernetes'.
        pub pull_policy: Option<At<PullPolicy>>,
        /// The working directory. Default: the image's.
        pub workdir: Option<At<String>>,
        /// What the container runs. Text runs as a shell script, which receives SIGTERM and gives the container its
        /// exit status. A list is a program and its arguments, and runs without a shell. Default: the image's entry
        /// point.
        pub command: Option<At<Either<String, Arguments>>>,
        /// Arguments for the command. A script gets them as `"$@"`.
        pub args: Option<At<Arguments>>,
        /// More arguments, as a table, so that a layer or `--set` can change one of them. Each entry becomes
        /// `KEY=VALUE`, with the key as typed. They follow `args`, in the order in which they were first written.
        pub flags: Named<At<Scalar>>,
        /// The shell for a `command` that is text. `"bash"` runs with `-e -o pipefail`, and `"sh"` with `-e`. Default:
        /// `"bash"`.
        pub shell: Option<At<Shell>>,
        /// Environment variables, each with a value or a table that names its source. A variable replaces one of the
        /// same name that pwc sets. To extend pwc's value, refer to it, as in `"/x:$(LD_LIBRARY_PATH)"`.
        pub env: Variables,
        /// Secrets and ConfigMaps whose every key becomes a variable.
        pub env_from: Vec<At<BulkSourceKeys>>,
        /// The cpu, memory and other resources to request, by name. A single quantity is both the request and the
        /// limit. pwc adds the request for accelerators.
        pub resources: Resources,
        /// Devices to claim through Dynamic Resource Allocation, by the claim's name. Needs Kubernetes 1.34.
        pub claims: Named<ClaimKeys>,
        /// TCP ports by name.
        pub ports: Named<At<Port>>,
        /// The container's startup, readiness and liveness probes.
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
        /// The pods that get this container: `"all"`, `"head"`, `"leader"`, `"worker"` or the names of groups. Default:
        /// the pods that hold the main container, or the head if there is no main container.
        pub on: Option<At<Words>>,
        /// Raw Kubernetes fields for this container. Only `container` and `remove` apply here.
        pub patch: PatchKeys,
    }

    pub struct VariableSourceKeys {
        /// The Secret that holds the value. `key` names the entry.
        pub secret: Option<At<String>>,
        /// The ConfigMap that holds the value. `key` names the entry.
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
        /// The Secret whose entries become variables.
        pub secret: Option<At<String>>,
        /// The ConfigMap whose entries become variables.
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
        /// Checks that the container has started. The other probes wait until it passes.
        pub startup: Option<At<ProbeKeys>>,
        /// Checks that the container is ready. The pod gets traffic only while it passes.
        pub readiness: Option<At<ProbeKeys>>,
        /// Checks that the container still works. The container is restarted when it fails.
        pub liveness: Option<At<ProbeKeys>>,
    }

    /// One of `http`, `tcp`, `grpc` and `exec`, and its timing.
    pub struct ProbeKeys {
        /// An HTTP path that must answer a GET request on `port`.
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
        /// How many tries in a row must fail before the probe does.
        pub failures: Option<At<Count<1>>>,
    }
}

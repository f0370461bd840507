//! Keys of the workload as a whole.

use super::{Count, ExitCodes, Named, Words};
use crate::base::source::At;
use crate::base::units::Duration;
use crate::document::Scalar;
use crate::ir::choices::Target;

keys! {
    pub struct WorkloadKeys {
        /// The workload's name. Required. Controllers build pod and host names from it, so pwc checks that those will
        /// be valid too. It never shortens a name.
        pub name: Option<At<String>>,
        /// A suffix that makes the workload's name `NAME-RUN_ID`. `${{ name }}` includes it, so that two runs can have
        /// different checkpoint folders. Default: none, or in a sweep six hexadecimal digits made from the run's
        /// values.
        pub run_id: Option<At<Scalar>>,
        /// The namespace of the workload's objects. Default: none, so that `kubectl` or kustomize decides.
        pub namespace: Option<At<String>>,
        /// The kind of object to build: a JobSet, for work that finishes, or a LeaderWorkerSet (LWS), for a server.
        /// `--target` overrides it. Default: `"jobset"`.
        pub target: Option<At<Target>>,
        /// Labels of the JobSet or LWS, and of its Service and autoscaler.
        pub labels: Named<At<Scalar>>,
        /// Annotations of the JobSet or LWS.
        pub annotations: Named<At<Scalar>>,
        /// The Kueue LocalQueue in which the workload waits for quota. If `[cluster.queues]` exists, one of those
        /// queues must have a LocalQueue of this name in the workload's namespace.
        pub queue: Option<At<String>>,
        /// The priority of every pod: `very-low`, `low`, `medium`, `high`, `very-high`, or a name in
        /// `[cluster.priorities]`. Default: `medium` if `[cluster]` declares the workload's queue and is not
        /// `verbatim`, and otherwise none.
        pub priority: Option<At<String>>,
        /// The name of a PriorityClass that exists in the cluster, in place of `priority`. pwc does not check that it
        /// exists.
        pub priority_class: Option<At<String>>,
        /// The WorkloadPriorityClass that sets the workload's place in its queue. It overrides `priority` there, and
        /// does not change the pods. If `[cluster.workload_priorities]` exists, it must be listed there.
        pub workload_priority: Option<At<String>>,
        /// How many times the whole job may restart after a failure. Default: 0.
        pub max_restarts: Option<At<Count<0>>>,
        /// Exit codes of the main container that restart the job, such as `[42, "128-255"]`. Others fail it at
        /// once, except 137 and 143, which preemption causes. Default: any failure restarts.
        pub restart_on_exit_codes: Option<At<Vec<ExitCodes>>>,
        /// Restarts the job after an eviction or node maintenance without counting that towards `max_restarts`. Under
        /// Pathways, this applies only to the head. Default: false.
        pub ignore_disruptions: Option<At<bool>>,
        /// Pathways only: how many slices may be down at once while the program goes on, from 0 to all of them.
        /// Default: 0.
        pub elastic_slices: Option<At<Count<0>>>,
        /// Pathways only: how many times a slice may restart, for each of its hosts, before the whole job restarts.
        /// Default: 4, or 1,000,000 with `elastic_slices` or in headless or shared mode.
        pub max_slice_restarts: Option<At<Count<0>>>,
        /// How long one attempt may run before the job fails. For flex capacity, also how long the nodes are
        /// asked for.
        pub timeout: Option<At<Duration>>,
        /// How long a finished job stays before it is deleted. Default: for ever.
        pub ttl: Option<At<Duration>>,
        /// The groups whose completion ends the job. Default: all of them, or the head under Pathways.
        pub done_when: Option<At<Words>>,
        /// Appends a hash of the workload's content to its name, so that every edit makes a new object. `${{ name }}`
        /// does not include the hash. Default: false.
        pub name_hash: Option<At<bool>>,
        /// Warnings to silence: a rule such as `"suspicious-value/tiny-memory"`, or a code for all of its rules.
        pub allow: Words,
    }

    pub struct DebugKeys {
        /// Turns on verbose logs from libtpu and XLA.
        pub logs: Option<At<bool>>,
        /// Adds the sidecar `stack-traces`, which prints what the program writes to `/tmp/debugging`.
        pub stack_traces: Option<At<bool>>,
        /// A `gs://` location for XLA's dump, uploaded by the sidecar `xla-dump` even when the program fails.
        /// Under Pathways, the proxy writes it.
        pub xla_dump: Option<At<String>>,
    }

    pub struct TensorboardKeys {
        /// The Google Cloud project. Required.
        pub project: Option<At<String>>,
        /// The instance's region. Required.
        pub region: Option<At<String>>,
        /// The instance's name. Required.
        pub name: Option<At<String>>,
        /// The experiment. Default: the workload's name.
        pub experiment: Option<At<String>>,
    }
}

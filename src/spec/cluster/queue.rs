//! Keys of queues, cohorts and their quota.

use crate::base::source::At;
use crate::base::units::Quantity;
use crate::document::{Either, LongForm, Scalar};
use crate::ir::choices::Search;
use crate::k8s::kueue::{ClusterQueue, Cohort};
use crate::spec::{Count, Named, ObjectPatchKeys, Words};

/// A limit in the unit of its quota, or one for each resource.
pub type Limit = Either<Count<0>, Named<At<Quantity>>>;

pub type LocalQueueEntry = Either<String, LocalQueueKeys>;

keys! {
    pub struct QueueKeys {
        /// The namespaces whose workloads may use the queue, or `"*"` for all. Default: those of `local_queues`, or
        /// else `"default"`.
        pub namespaces: Option<At<Words>>,
        /// Labels that a namespace must have to use the queue. With these, `namespaces` defaults to `"*"`.
        pub namespace_labels: Named<At<Scalar>>,
        /// The LocalQueues that lead to the queue, each as `"NAMESPACE/NAME"`. A workload's `queue` names one. Default:
        /// one with the queue's name in each of its namespaces, or only in `default` if the queue serves every
        /// namespace.
        pub local_queues: Option<At<Vec<At<LocalQueueEntry>>>>,
        /// The cohort to join. Queues of one cohort lend each other the quota that they are not using.
        pub cohort: Option<At<String>>,
        /// The queue's share of what its cohort lends, where Kueue's fair sharing is on. Default: 1.
        pub weight: Option<At<Quantity>>,
        /// With `"strict"`, a workload that does not fit holds up those behind it. Default: `"best-effort"`.
        pub strategy: Option<At<Strategy>>,
        /// Which running workloads of the same queue a waiting one may evict. Default: `"lower-priority"`, or `"never"`
        /// in a `verbatim` cluster.
        pub preempt: Option<At<Preempt>>,
        /// Which workloads of other queues are evicted when this queue needs back the quota that they borrowed.
        /// Default: `"never"`.
        pub reclaim: Option<At<Reclaim>>,
        /// Whether a workload evicts those of lower priority in its cohort in order to borrow. Default: `false`.
        pub preempt_to_borrow: Option<At<bool>>,
        /// What Kueue does when a workload fits a pool only by borrowing: `"stop"` takes that pool, and `"try-next"`
        /// looks at later pools first. Default: `"stop"`.
        pub when_can_borrow: Option<At<Search>>,
        /// What Kueue does when a workload fits a pool only by evicting others: `"stop"` takes that pool, and
        /// `"try-next"` looks at later pools first. Default: `"try-next"`.
        pub when_can_preempt: Option<At<Search>>,
        /// `"hold"` admits nothing more, and `"drain"` also evicts what runs. Default: neither.
        pub stop: Option<At<Stop>>,
        /// AdmissionChecks that every workload of the queue must pass.
        pub admission_checks: Words,
        /// How much of each pool the queue may use, by the pool's name. Kueue tries the pools in this order. Default:
        /// all of every pool.
        pub quota: Option<At<Named<QuotaKeys>>>,
        /// Raw fields of the ClusterQueue.
        pub patch: ObjectPatchKeys<ClusterQueue>,
    }

    pub struct LocalQueueKeys {
        /// `"NAMESPACE/NAME"`. Required.
        pub name: Option<At<String>>,
        /// This LocalQueue's share of its queue, if Kueue is configured to order LocalQueues by past use. Default: 1.
        pub weight: Option<At<Quantity>>,
        /// `"hold"` admits nothing more from it, and `"drain"` also evicts what runs. Default: neither.
        pub stop: Option<At<Stop>>,
    }

    pub struct CohortKeys {
        /// The cohort that this one lends to and borrows from. Default: none.
        pub parent: Option<At<String>>,
        /// The cohort's share of what its parent lends, where Kueue's fair sharing is on. Default: 1.
        pub weight: Option<At<Quantity>>,
        /// Quota that the cohort has in addition to its members', by the pool's name. Every member may borrow it.
        /// `borrow` and `lend` here limit the cohort as a whole.
        pub quota: Named<QuotaKeys>,
        /// Raw fields of the Cohort.
        pub patch: ObjectPatchKeys<Cohort>,
    }

    pub struct QuotaKeys {
        /// The quota in slices, for a TPU pool. Default: all of them.
        pub slices: Option<At<Count<0>>>,
        /// The quota in nodes, for a GPU or CPU pool. Default: all of them.
        pub nodes: Option<At<Count<0>>>,
        /// The quota in TPU chips or GPUs. It includes the cpu and memory of their hosts, except in a `verbatim`
        /// cluster.
        pub chips: Option<At<Count<0>>>,
        /// The quota as amounts by resource, such as `{ cpu = 9, memory = "36Gi" }`. Pools that have no resource in
        /// common go into different resource groups of the ClusterQueue.
        pub resources: Option<At<Named<At<Quantity>>>>,
        /// The most to borrow from the cohort: a number in the quota's own unit, or a table of amounts by resource.
        /// Default: no limit.
        pub borrow: Option<At<Limit>>,
        /// The most to lend to the cohort, written as `borrow` is. Default: all.
        pub lend: Option<At<Limit>>,
        /// AdmissionChecks that a queue's workloads must pass in this pool, in place of any that pwc would add.
        pub admission_checks: Words,
    }
}

impl LongForm for LocalQueueKeys {}
impl LongForm for Named<At<Quantity>> {}

impl QuotaKeys {
    /// Whether it is counted in slices or nodes, rather than in chips or resources alone.
    pub fn counts_hosts(&self) -> bool {
        self.slices.is_some() || self.nodes.is_some() || (self.chips.is_none() && self.resources.is_none())
    }
}

choices! {
    Preempt { LowerPriority, LowerOrNewer, Never }
    Reclaim { Any, LowerPriority, Never }
    Strategy { BestEffort, Strict }
    Stop { Hold, Drain }
}

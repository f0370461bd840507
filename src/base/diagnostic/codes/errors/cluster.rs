//! Mistakes in `[cluster]`, and workloads that their cluster would not run.

errors! {
    /// A queue's quota cannot be expressed in Kueue.
    ///
    /// Give the quota of a TPU pool in `slices`, and that of another pool in `nodes`. Any pool's quota can also be
    /// given in `chips` or `resources`. `borrow` and `lend` are in the same unit, and need a `cohort`. A queue lends no
    /// more than it has.
    ///
    /// ```diff
    ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
    /// -cluster.queues.main.quota.v6e = { nodes = 2 }
    /// +cluster.queues.main.quota.v6e = { slices = 2 }
    /// ```
    INVALID_QUOTA = "invalid-quota";

    /// Two specs that are checked together define the same shared object differently.
    ///
    /// Whichever was applied last would silently win. Keep `[cluster]` in one file that every spec `extends`.
    ///
    /// ```diff
    ///  # cluster.pwc.toml
    ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
    ///  cluster.queues.main.quota.v6e.slices = 2
    ///
    ///  # team.pwc.toml
    ///  extends = "cluster.pwc.toml"
    /// -cluster.queues.main.quota.v6e.slices = 3
    ///
    ///  $ pwc check cluster.pwc.toml team.pwc.toml
    /// ```
    RIVAL_DEFINITIONS = "rival-definitions";

    /// The queue does not serve the workload's namespace.
    ///
    /// A workload names a LocalQueue in its own namespace, and waits for ever if there is none. Change `namespace`,
    /// or add it to the queue's `namespaces`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "v6e-16"
    ///  queue = "main"
    /// -namespace = "prod"
    /// +namespace = "research"
    ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
    ///  cluster.queues.main.namespaces = ["research"]
    /// ```
    NAMESPACE_NOT_SERVED = "namespace-not-served";

    /// No pool has the nodes that a pod asks for.
    ///
    /// A pod needs a pool of its hardware, shape and capacity, whose labels agree with its selector and whose taints
    /// it tolerates. That goes for the Pathways head too, which needs a CPU pool.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -accelerator = "v6e-32"
    /// +accelerator = "v6e-16"
    ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
    /// ```
    NO_POOL = "no-pool";

    /// A pod requests more than one host has.
    ///
    /// Its containers and sidecars count together, and the system keeps part of every host for itself. Such a pod
    /// can be admitted, and then holds its quota while it stays pending.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -resources.memory = "200Gi"
    /// +resources.memory = "100Gi"
    ///  cluster.pools.cpu = { accelerator = "n2-standard-32", nodes = 2 }
    /// ```
    POD_TOO_LARGE = "pod-too-large";

    /// A pod requests a resource that its queue has no quota for.
    ///
    /// Kueue never admits it. Say how much one host has in the pool's `resources`, or add it to the quota's
    /// `resources`. If Kueue is configured not to count it, list it in `cluster.ignored_resources`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  queue = "main"
    ///  resources = { cpu = 8, "example.com/nic" = 4 }
    ///
    ///  [cluster.queues.main]
    ///
    ///  [cluster.pools.cpu]
    ///  accelerator = "n2-standard-32"
    ///  nodes = 2
    /// +resources = { "example.com/nic" = 4 }
    /// ```
    UNCOVERED_RESOURCE = "uncovered-resource";

    /// A workload needs more than its queue or pool can ever give it.
    ///
    /// Kueue admits all of a JobSet at once, so groups that run one after another still count together. All the
    /// replicas of an LWS count, up to `autoscale.max`. Shrink the workload, raise the quota, or let the queue borrow.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "v6e-16"
    ///  queue = "main"
    /// -slices = 3
    /// +slices = 2
    ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
    ///  cluster.queues.main.quota.v6e.slices = 2
    /// ```
    OVER_QUOTA = "over-quota";

    /// Kueue would assign a pod to a pool where it cannot run.
    ///
    /// Kueue takes the first pool that has quota and whose labels do not contradict the pod's selector. It does not
    /// look at the size of a host. Select the right pool, or list it first.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  queue = "main"
    ///  resources.cpu = 24
    /// +accelerator = "n2-standard-64"
    ///  cluster.pools.small = { accelerator = "n2-standard-8", nodes = 4 }
    ///  cluster.pools.large = { accelerator = "n2-standard-64", nodes = 4 }
    ///  cluster.queues.main = {}
    /// ```
    WRONG_POOL = "wrong-pool";
}

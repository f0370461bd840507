//! Risks in `[cluster]`, and in how a workload fits its cluster.

warnings! {
    /// If the right pool is busy, Kueue may assign a pod to another pool, where it cannot run.
    ///
    /// The workload would then hold quota while that pod stays pending. Select the right pool, so that the workload
    /// waits for it instead.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  queue = "main"
    ///  resources.cpu = 24
    /// +accelerator = "n2-standard-64"
    ///  cluster.pools.large = { accelerator = "n2-standard-64", nodes = 4 }
    ///  cluster.pools.small = { accelerator = "n2-standard-8", nodes = 4 }
    ///  cluster.queues.main = {}
    /// ```
    "may-overflow" {
        MAY_OVERFLOW = "wrong-pool";
    }

    /// Queues are promised more of a pool than it has.
    ///
    /// Kueue then admits workloads for which there are no nodes, and only some of their pods start. A queue without
    /// `quota` is promised all of every pool. Lower the quotas, or grow the pool.
    ///
    /// ```diff
    ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
    ///  cluster.queues.research.quota.v6e.slices = 3
    /// -cluster.queues.prod.quota.v6e.slices = 2
    /// +cluster.queues.prod.quota.v6e.slices = 1
    /// ```
    "oversubscribed" {
        OVERSUBSCRIBED = "pool";
    }

    /// The workload names no namespace, and its queue does not serve `default`.
    ///
    /// Set `namespace`, or allow this code if kustomize or `kubectl --namespace` supplies it.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "v6e-16"
    ///  queue = "main"
    /// +namespace = "research"
    ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
    ///  cluster.queues.main.namespaces = ["research"]
    /// ```
    "assumed-namespace" {
        ASSUMED_NAMESPACE = "default";
    }

    /// A pod probably requests more than a host has left for pods.
    ///
    /// GKE reserves part of each node's cpu and memory. pwc estimates that from GKE's published rates; state the
    /// node's real allocatable amounts in the pool's `resources` to replace the estimate.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "v5e-4"
    /// -resources.memory = "190Gi"
    /// +resources.memory = "160Gi"
    /// ```
    "tight-fit" {
        TIGHT_FIT = "host";
    }

    /// A queued pod requests nothing, so Kueue assigns it no pool.
    ///
    /// Set `resources`.
    "uncounted-pod" {
        /// No quota limits a pod that requests nothing.
        ///
        /// Kueue admits it, and it may run on any node. Set `resources`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  queue = "main"
        /// +resources = { cpu = 1, memory = "1Gi" }
        ///  cluster.pools.cpu = { accelerator = "n2-standard-32", nodes = 2 }
        ///  cluster.queues.main = {}
        /// ```
        UNCOUNTED_POD = "no-requests";

        /// Kueue cannot place a pod that requests nothing.
        ///
        /// Kueue assigns such a pod no pool, and so has no topology to place it in. The workload is never admitted,
        /// unless its queue has a quota on `pods`. Set `resources`, or remove `place`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  queue = "main"
        ///  place.required = "rack"
        /// +resources = { cpu = 1, memory = "1Gi" }
        /// ```
        UNPLACEABLE_POD = "placed";
    }

    /// An update of a LeaderWorkerSet would never end.
    ///
    /// The old replicas go on serving, and the new spec never reaches them all.
    "rollout-stalls" {
        /// A rollout needs one more replica than the pools have room for.
        ///
        /// With `max_unavailable = 0` a new replica must be ready before an old one stops, so the update never starts.
        /// Leave room for one more replica, or let one be unavailable.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  accelerator = "v6e-16"
        ///  replicas = 2
        ///  lws = { max_surge = 1, max_unavailable = 0 }
        /// -cluster.pools.v6e = { accelerator = "v6e-16", slices = 2 }
        /// +cluster.pools.v6e = { accelerator = "v6e-16", slices = 3 }
        /// ```
        ROLLOUT_STALLS = "surge-quota";

        /// The update of a queued LeaderWorkerSet needs extra replicas, which Kueue does not let it keep.
        ///
        /// Kueue takes back the quota of an extra replica before that replica is ready, so with `max_unavailable = 0`
        /// the update never ends. If a patch states the surge as a percentage, Kueue gives the extra replicas no quota
        /// at all. Set `max_unavailable = 1`, and run at least two replicas.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  queue = "main"
        ///  replicas = 2
        /// -lws = { max_surge = 1, max_unavailable = 0 }
        /// +lws = { max_surge = 1, max_unavailable = 1 }
        /// ```
        QUEUED_SURGE = "queued-surge";
    }
}

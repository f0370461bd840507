//! Risks that show only among the other specs of a run.

warnings! {
    /// A workload changes the quota that it inherits from the cluster's file.
    ///
    /// It is then checked against quota that the cluster does not have, and may wait for ever. Change the quota in
    /// the cluster's file. With `--cluster` this is an error.
    ///
    /// ```diff
    ///  # cluster.pwc.toml
    ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
    ///  cluster.queues.main.quota.v6e.slices = 2
    ///
    ///  # job.pwc.toml
    ///  extends = "cluster.pwc.toml"
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "v6e-16"
    ///  queue = "main"
    /// -cluster.queues.main.quota.v6e.slices = 3
    ///
    ///  $ pwc check cluster.pwc.toml job.pwc.toml
    /// ```
    "rewritten-quota" {
        REWRITTEN_QUOTA = "inherited";
    }

    /// A workload would not run on the only cluster that is described among the specs checked with it.
    ///
    /// The spec does not extend that cluster's file, so it may be meant for another cluster. If it is, give each
    /// cluster its own `cluster.name`. With `--cluster` this is an error.
    "outside-cluster" {
        /// The cluster has no queue of that name.
        ///
        /// The workload would wait for ever. Use one of the cluster's queues, or declare this one.
        ///
        /// ```diff
        ///  # cluster.pwc.toml
        ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
        ///  cluster.queues.main = {}
        ///
        ///  # job.pwc.toml
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        /// -queue = "mian"
        /// +queue = "main"
        ///
        ///  $ pwc check cluster.pwc.toml job.pwc.toml
        /// ```
        QUEUE_NOT_IN_CLUSTER = "unknown-queue";

        /// A workload without a queue needs more than the cluster's pools have.
        ///
        /// Some of its pods would stay pending. Shrink it, or grow the pool.
        ///
        /// ```diff
        ///  # cluster.pwc.toml
        ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
        ///  cluster.queues.main = {}
        ///
        ///  # job.pwc.toml
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        /// -slices = 40
        /// +slices = 4
        ///
        ///  $ pwc check cluster.pwc.toml job.pwc.toml
        /// ```
        LARGER_THAN_CLUSTER = "too-large";
    }

    /// The servers of one queue need more together than it can give.
    ///
    /// Jobs take turns in a queue, but a LeaderWorkerSet never gives its quota back, so the last one to be applied
    /// would wait for ever. An autoscaled one is counted at `autoscale.min`. Lower `replicas`, or raise the quota.
    ///
    /// ```diff
    ///  # cluster.pwc.toml
    ///  cluster.pools.l4 = { accelerator = "g2-standard-24", nodes = 4 }
    ///  cluster.queues.main = {}
    ///
    ///  # a.pwc.toml
    ///  name = "a"
    ///  target = "lws"
    ///  image = "app:1"
    ///  accelerator = "g2-standard-24"
    ///  queue = "main"
    ///  replicas = 2
    ///
    ///  # b.pwc.toml
    ///  extends = "a.pwc.toml"
    ///  name = "b"
    /// -replicas = 3
    ///
    ///  $ pwc check cluster.pwc.toml a.pwc.toml b.pwc.toml
    /// ```
    "servers-over-quota" {
        SERVERS_OVER_QUOTA = "queue";
    }
}

//! Mistakes in what a well-formed spec asks for.

errors! {
    /// A key that this spec needs is not set.
    ///
    /// pwc invents nothing about a cluster, so names, images, networks and locations have no defaults.
    ///
    /// ```diff
    ///  name = "job"
    /// +image = "app:1"
    /// ```
    MISSING_KEY = "missing-key";

    /// Two settings contradict each other.
    ///
    /// Keep one. When the other comes from a base file or from the top level, drop it with `unset`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -mounts.data = { path = "/data", bucket = "acme", pvc = "data" }
    /// +mounts.data = { path = "/data", bucket = "acme" }
    /// ```
    CONFLICTING_KEYS = "conflicting-keys";

    /// `accelerator` names no hardware that pwc knows.
    ///
    /// `pwc accelerators` lists the names. For NVIDIA GPUs outside GKE, use `accelerator = "gpu"` with
    /// `chips_per_host`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -accelerator = "v6-16"
    /// +accelerator = "v6e-16"
    /// ```
    UNKNOWN_ACCELERATOR = "unknown-accelerator";

    /// The hardware does not come in that shape, or lacks that feature.
    ///
    /// A pod that selects a topology or machine that does not exist stays pending for ever.
    /// `pwc accelerators FAMILY` lists the shapes.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "v6e"
    /// -topology = "3x4"
    /// +topology = "4x4"
    /// ```
    INVALID_HARDWARE = "invalid-hardware";

    /// A name refers to nothing.
    ///
    /// Groups, containers, priorities, queues and warnings must exist before other keys can name them.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  groups.train = {}
    /// -done_when = "trian"
    /// +done_when = "train"
    /// ```
    UNKNOWN_REFERENCE = "unknown-reference";

    /// A feature needs a newer release than `[cluster]` declares.
    ///
    /// An older controller would refuse the field, or drop it in silence. Upgrade the cluster and its version
    /// key, or do without the feature.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  sidecars.metrics.image = "collector:1"
    /// -cluster.kubernetes = "1.28"
    /// +cluster.kubernetes = "1.29"
    /// ```
    VERSION_TOO_OLD = "version-too-old";
}

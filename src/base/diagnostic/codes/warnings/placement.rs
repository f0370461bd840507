//! Risks in where pods land, and in what GKE gives them there.

warnings! {
    /// Kueue can admit a Pathways head for which there is no node.
    ///
    /// The first such workload runs. A later one then holds its TPUs while its head stays pending, or the scheduler
    /// evicts a head of lower priority and that job fails.
    "crowded-heads" {
        /// The queue's quota admits more heads than the pool's nodes hold.
        ///
        /// Kueue counts only cpu and memory, and does not know that each head needs a node without another head. Add
        /// nodes, or make the head larger than half a node.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-8"
        ///  queue = "main"
        ///  pathways = { scratch = "gs://acme/scratch", version = "jax-0.12.0" }
        ///  cluster.pools.v6e = { accelerator = "v6e-8", slices = 2 }
        /// -cluster.pools.cpu = { accelerator = "n2-standard-64", nodes = 1 }
        /// +cluster.pools.cpu = { accelerator = "n2-standard-64", nodes = 2 }
        ///  cluster.queues.main = {}
        /// ```
        HEADS_OVER_ADMITTED = "quota";

        /// Kueue picks the heads' nodes, and two heads are small enough for one.
        ///
        /// In a pool whose `topology_levels` end in the host name, Kueue fills one node before the next, and takes no
        /// notice of the rule that keeps heads apart. Set `head.exclusive = false` to let them share a node, or make
        /// the head larger than half a node.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-4"
        ///  queue = "main"
        ///  pathways = { scratch = "gs://acme/scratch", version = "jax-0.12.0" }
        ///  head.place.preferred = "kubernetes.io/hostname"
        /// +head.exclusive = false
        ///  cluster.pools.v6e = { accelerator = "v6e-4", slices = 2 }
        ///  cluster.pools.cpu = { accelerator = "n2-highmem-64", nodes = 2, topology_levels = ["kubernetes.io/hostname"] }
        ///  cluster.queues.main = {}
        /// ```
        HEADS_PACKED = "topology";
    }

    /// Two pods on the host's network could land on one node.
    ///
    /// They would have one address, and the second could not listen on its port. The scheduler keeps pods apart only
    /// for the ports that they declare, so name the port in `ports`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "gpu"
    ///  chips_per_host = 1
    ///  nodes = 4
    ///  host_network = true
    /// +ports.ssh = 2222
    /// ```
    "shared-node" {
        SHARED_HOST_NETWORK = "host-network";
    }

    /// GKE may not provision flex nodes for this request.
    ///
    /// These limits are not confirmed for every project and release. Allow the rule if such requests work for you.
    "flex-limit" {
        /// A workload asks for flex nodes for less than ten minutes.
        ///
        /// `timeout` is also how long the nodes are lent. Raise it; the nodes are given back when the job ends.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///  capacity = "flex"
        ///  queue = "main"
        /// -timeout = "5m"
        /// +timeout = "10m"
        /// ```
        SHORT_FLEX = "short-run";

        /// A workload asks for flex nodes for a TPU slice of one host.
        ///
        /// Queued provisioning may serve only slices of several hosts. Use a larger slice, or other capacity.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -accelerator = "v6e-4"
        /// +accelerator = "v6e-16"
        ///  capacity = "flex"
        ///  queue = "main"
        /// ```
        ONE_HOST_FLEX = "one-host-slice";
    }

    /// A container may not be able to use a bucket that it mounts.
    ///
    /// Cloud Storage FUSE needs extra settings in a pod that does not run as root, or that uses the host's network.
    "bucket-access" {
        /// A container that does not run as root mounts a bucket that only root may write.
        ///
        /// Give the mount the container's `uid` and `gid`, or make it `read_only`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  patch.pod.securityContext = { runAsUser = 1001, runAsGroup = 1001 }
        /// -mounts.out = { path = "/out", bucket = "acme" }
        /// +mounts.out = { path = "/out", bucket = "acme", options = "implicit-dirs,uid=1001,gid=1001" }
        /// ```
        BUCKET_OWNER = "not-root";

        /// On the host's network, a bucket is opened with the node's account and not the pod's.
        ///
        /// With `host_network` and `service_account`, pwc sets the volume attribute `hostNetworkPodKSA`, which GKE has
        /// from 1.33.3. On an older cluster, give the node's account access to the bucket and allow this rule.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  host_network = true
        ///  service_account = "reader"
        ///  mounts.data = { path = "/data", bucket = "acme" }
        /// -cluster.kubernetes = "1.32"
        /// +cluster.kubernetes = "1.34"
        /// ```
        BUCKET_NODE_ACCOUNT = "node-account";
    }
}

//! Risks in resource claims, and in their absence.

warnings! {
    /// Several hosts that could share NVLink are in no ComputeDomain.
    ///
    /// Their GPUs then talk over the network, which is much slower. Set `compute_domain = true`, or set it to `false`
    /// if that is what you want.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "a4x-highgpu-4g"
    ///  nodes = 2
    ///  placement_policy = "rack"
    ///  gpu_network = "managed-rdma"
    /// +compute_domain = true
    /// ```
    "no-compute-domain" {
        NO_COMPUTE_DOMAIN = "nvlink";
    }

    /// Kueue cannot count one of the workload's resource claims.
    ///
    /// From release 0.18, Kueue never admits such a workload.
    "uncounted-claim" {
        /// A claim's device class is not in `cluster.device_classes`.
        ///
        /// Kueue counts a claim only if its configuration maps the class to a resource. Add that mapping, and repeat it
        /// in `cluster.device_classes`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "a4-highgpu-8g"
        ///  gpu_network = "managed-rdma"
        ///  queue = "main"
        ///  cluster.pools.a4 = { accelerator = "a4-highgpu-8g", nodes = 4 }
        ///  cluster.queues.main = {}
        /// +cluster.device_classes."mrdma.google.com" = "rdma"
        /// ```
        UNMAPPED_CLASS = "unmapped-class";

        /// A patch names a ResourceClaim directly.
        ///
        /// Kueue counts only the claims that are made from a template. Name a template in `claims`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///  queue = "main"
        ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
        ///  cluster.queues.main = {}
        /// -patch.pod.resourceClaims = [{ name = "fpga", resourceClaimName = "team-fpga" }]
        /// +claims.fpga = { template = "team-fpga" }
        /// ```
        NAMED_CLAIM = "named-claim";
    }
}

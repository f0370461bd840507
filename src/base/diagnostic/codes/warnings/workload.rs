//! Risks in what a spec asks for.

warnings! {
    /// A top-level key seems to have slipped into a table that takes any name.
    ///
    /// Below a header such as `[env]`, `slices = 4` makes a variable called `slices`. Move the key above the
    /// first header. If the name is meant, write the table inline (`env = { slices = 4 }`) or allow this code.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// +nodes = 4
    ///
    ///  [env]
    ///  LOG_LEVEL = "debug"
    /// -nodes = 4
    /// ```
    "misplaced-key" {
        MISPLACED_KEY = "below-header";
    }

    /// A base holds a value that is an error in any spec that inherits it.
    ///
    /// In a file with `partial = true`, pwc checks only the values that are wrong whatever other keys are added. A spec
    /// that extends it can still replace the value, so this is a warning. Correct the value, or leave it to those
    /// specs.
    ///
    /// ```diff
    ///  partial = true
    /// -accelerator = "v6e-17"
    /// +accelerator = "v6e-16"
    /// ```
    "invalid-in-base" {
        INVALID_IN_BASE = "value";
    }

    /// An image has no tag, or the tag `latest`.
    ///
    /// Hosts pull at different times and again after a restart, so they can end up running different builds.
    /// Name a fixed tag or a digest. Each Pathways release works with one JAX version: set `pathways.version`.
    "floating-tag" {
        /// A container's image has no tag, or the tag `latest`.
        ///
        /// Name a fixed tag or a digest.
        ///
        /// ```diff
        ///  name = "job"
        /// -image = "python"
        /// +image = "python:3.12"
        /// ```
        FLOATING_TAG = "image";

        /// The Pathways images are `latest`.
        ///
        /// Each Pathways release works with one JAX version. Set `pathways.version`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///  pathways.scratch = "gs://acme/scratch"
        /// +pathways.version = "jax-0.12.0"
        /// ```
        FLOATING_PATHWAYS_TAG = "pathways";
    }

    /// A variable in `env` replaces a value that a feature needs.
    ///
    /// Keep pwc's value by naming the variable in its own definition: `LD_LIBRARY_PATH = "/x:$(LD_LIBRARY_PATH)"`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "l4-1"
    /// -env.LD_LIBRARY_PATH = "/opt/lib"
    /// +env.LD_LIBRARY_PATH = "/opt/lib:$(LD_LIBRARY_PATH)"
    /// ```
    "dropped-value" {
        DROPPED_VALUE = "env";
    }

    /// The hardware needs a placement policy, and none is named.
    ///
    /// GKE creates multi-host tpu7x slices and A4X nodes only under a workload policy. Set `placement_policy`,
    /// or allow this code if the node pools exist already.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "tpu7x-4x4x4"
    /// +placement_policy = "tpu7x-4x4x4-policy"
    /// ```
    "missing-placement-policy" {
        MISSING_PLACEMENT_POLICY = "hardware";
    }

    /// A feature that Kueue provides is used without `queue`.
    ///
    /// Flex capacity, slicing and `place` do nothing until Kueue admits the workload. Set `queue`, or allow this
    /// code if the namespace has a LocalQueue called `default`.
    "needs-queue" {
        /// Flex capacity is asked for without `queue`.
        ///
        /// Only Kueue requests the nodes, so the pods would stay pending. Set `queue`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///  capacity = "flex"
        /// +queue = "main"
        /// ```
        FLEX_NEEDS_QUEUE = "flex";

        /// Slicing or `place` is used without `queue`.
        ///
        /// Only Kueue reads the annotations that ask for them. Set `queue`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "l4-1"
        ///  nodes = 2
        ///  place.required = "cloud.google.com/gce-topology-block"
        /// +queue = "main"
        /// ```
        PLACEMENT_NEEDS_QUEUE = "placement";
    }

    /// No mount covers the path in `pathways.libtpu`.
    ///
    /// The file has to exist in the Pathways containers. Mount it with
    /// `on = ["pathways-rm", "pathways-proxy", "pathways-worker"]`, or allow this code if it is in their images.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "v6e-16"
    ///  pathways = { scratch = "gs://acme/scratch", version = "jax-0.12.0", libtpu = "/lib/tpu/libtpu.so" }
    ///
    ///  [mounts.libtpu]
    ///  path = "/lib/tpu"
    ///  bucket = "acme"
    /// +on = ["pathways-rm", "pathways-proxy", "pathways-worker"]
    /// ```
    "libtpu-not-mounted" {
        LIBTPU_NOT_MOUNTED = "path";
    }

    /// The job waits for a group that looks like a server, and so may never end.
    ///
    /// By default a job ends when all its groups do. A group that others wait for with `"ready"` usually runs until it
    /// is stopped. Name the groups that do finish in `done_when`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  groups.index = {}
    ///  groups.train.depends_on = { index = "ready" }
    /// +done_when = "train"
    /// ```
    "waits-on-server" {
        WAITS_ON_SERVER = "done-when";
    }

    /// Pods may take longer to be ready than Kueue waits for them.
    ///
    /// From 0.19, Kueue by default evicts a workload whose pods are not all ready within 30 minutes, and queues it again.
    "ready-timeout" {
        /// A group that waits for another may start later than Kueue allows.
        ///
        /// With `waitForPodsReady`, Kueue evicts a workload whose pods are not all ready in time (30 minutes by
        /// default), including the pods of groups that `depends_on` holds back. Raise that timeout, or submit the
        /// stages one by one.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  queue = "main"
        /// -groups.prepare = {}
        /// -groups.train.depends_on = { prepare = "complete" }
        /// +init.prepare = { image = "app:1", command = "prepare" }
        /// ```
        READY_TIMEOUT = "depends-on";

        /// A queued container is allowed more than 30 minutes to start.
        ///
        /// Kueue would evict it while it loads, each time that it is admitted. Raise `waitForPodsReady.timeout` in
        /// Kueue's configuration and allow this rule, or start within that time.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  queue = "main"
        /// -serve = { port = 8000, health = "/health", startup_timeout = "1h" }
        /// +serve = { port = 8000, health = "/health", startup_timeout = "30m" }
        /// ```
        SLOW_START = "slow-start";
    }

    /// A probe reaches pods that it was not written for.
    "inherited-probes" {
        /// A leader with a command of its own inherits probes written for the workers.
        ///
        /// A probe that the leader's program does not answer restarts the whole replica. Give the leader its own
        /// probes, or `unset = ["probes"]`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  nodes = 2
        ///  probes.liveness = { tcp = 9000 }
        ///  leader.command = "route"
        /// +leader.unset = ["probes"]
        /// ```
        INHERITED_PROBES = "leader";

        /// The workers of a LeaderWorkerSet are probed on the port that the leader serves.
        ///
        /// Top-level `probes` apply to every pod, and a worker that does not answer restarts the whole replica. Allow
        /// this rule if the workers do answer there.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  nodes = 2
        ///  serve = { port = 8000, health = "/health" }
        /// -probes.liveness = { tcp = 8000 }
        /// +leader.probes.liveness = { tcp = 8000 }
        /// ```
        PROBED_WORKERS = "workers";
    }

    /// The workers of a leader that has no accelerators get no `NODE_RANK`.
    ///
    /// LWS numbers the workers from 1, while ranks start at 0. If `command` is a script, pwc's launcher works the rank
    /// out. If it is a list, no launcher runs, and the program has to use `LWS_WORKER_INDEX - 1`. Allow this code if
    /// the program needs no rank.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  target = "lws"
    ///  accelerator = "l4-1"
    ///  nodes = 2
    ///  leader.accelerator = "cpu"
    /// -command = ["serve"]
    /// +command = "serve"
    /// ```
    "no-rank" {
        NO_RANK = "extra-leader";
    }

    /// Workers wait for a leader that may be waiting for them.
    ///
    /// With `start = "leader-ready"` no worker exists until the leader passes its probes. A server that needs its
    /// workers' accelerators in order to start never passes them. Use `start = "together"`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  target = "lws"
    ///  accelerator = "v6e-16"
    ///  serve = { port = 8000, health = "/health" }
    /// -lws.start = "leader-ready"
    /// +lws.start = "together"
    /// ```
    "may-deadlock" {
        MAY_DEADLOCK = "leader-ready";
    }

    /// A rollout may stop every replica at once.
    ///
    /// `max_surge` adds replicas during an update, but `max_unavailable` still lets the old ones go before the
    /// new ones are ready. Set `max_unavailable = 0`. In a queue, or before LWS 0.9, that does not work: run at least two
    /// replicas instead.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  target = "lws"
    ///  lws.max_surge = 1
    /// +lws.max_unavailable = 0
    /// ```
    "rollout-downtime" {
        ROLLOUT_DOWNTIME = "max-unavailable";
    }
}

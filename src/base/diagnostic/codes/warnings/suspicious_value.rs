//! Values that the cluster accepts, and that are very unlikely to do what was meant.

warnings! {
    /// The cluster accepts a value that is very unlikely to do what was meant.
    ///
    /// The message says what would happen.
    "suspicious-value" {
        /// A container asks for more than 100,000 cores.
        ///
        /// `cpu` is counted in cores, and no host has so many. Write a number of cores, or thousandths of one as in
        /// `"500m"`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -resources.cpu = "2Gi"
        /// +resources.cpu = 2
        /// ```
        HUGE_CPU = "huge-cpu";

        /// An expression uses text as if it were a number, a boolean or a list.
        ///
        /// `+` joins `"8"` and `"8"` into `88`, `*` repeats a word, and `"8"` never equals `8`. The text `"False"`
        /// counts as true, and `join` takes text apart into its characters. Look for quotes in the file, or a mistyped
        /// value after `--set`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  env.MODE = "${{ 'fast' if vars.fast else 'exact' }}"
        /// -vars.fast = "false"
        /// +vars.fast = false
        /// ```
        TEXT_IN_EXPRESSION = "text-in-expression";

        /// A filter treats an undefined variable as an empty one.
        ///
        /// `join` and `length` do so, which hides a misspelt name. If the variable is optional, say so with `default`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -env.EXTRA = "${{ vars.extra | join(' ') }}"
        /// +env.EXTRA = "${{ vars.extra | default([]) | join(' ') }}"
        /// ```
        UNDEFINED_AS_EMPTY = "undefined-as-empty";

        /// A container asks for less than a mebibyte of memory.
        ///
        /// A number without a unit counts bytes, and `m` means thousandths of a byte. Write the unit, as in `"64Gi"`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -resources.memory = 64
        /// +resources.memory = "64Gi"
        /// ```
        TINY_MEMORY = "tiny-memory";

        /// A volume or a container asks for less than a mebibyte of space.
        ///
        /// A number without a unit counts bytes, and `m` means thousandths of a byte. Write the unit, as in `"100Gi"`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -resources.ephemeral-storage = 100
        /// +resources.ephemeral-storage = "100Gi"
        /// ```
        TINY_STORAGE = "tiny-storage";

        /// Text holds a character that Kubernetes' tools refuse or change.
        ///
        /// Only `kubectl create` delivers it as it is; server-side apply and kustomize do not. Delete the character, or
        /// have the program make it.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -env.GREETING = "hello\u0085"
        /// +env.GREETING = "hello"
        /// ```
        FRAGILE_CHARACTER = "fragile-character";

        /// Two containers of one pod declare the same port.
        ///
        /// They share one network, so only the first to start can listen there. Give one another port.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  ports.http = 8080
        /// -sidecars.metrics = { image = "collector:1", ports.metrics = 8080 }
        /// +sidecars.metrics = { image = "collector:1", ports.metrics = 9090 }
        /// ```
        SHARED_PORT = "shared-port";

        /// A probe names a port that its container lacks.
        ///
        /// The probe never passes. Give the number, or name the port in `ports`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  patch.container.readinessProbe.tcpSocket.port = "http"
        /// +ports.http = 8080
        /// ```
        UNKNOWN_PROBE_PORT = "unknown-probe-port";

        /// A node port lies outside 30000 to 32767.
        ///
        /// Clusters refuse it unless their range was changed. Choose a port in the range, or leave it out.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///
        ///  [serve]
        ///  port = 8000
        ///  service_type = "NodePort"
        /// -patch.object.spec.ports = [{ port = 8000, nodePort = 8000 }]
        /// +patch.object.spec.ports = [{ port = 8000, nodePort = 30800 }]
        /// ```
        NODE_PORT_RANGE = "node-port-range";

        /// Pods on the host's network cannot look up each other's names.
        ///
        /// They need the `dnsPolicy` `ClusterFirstWithHostNet`, which `host_network = true` sets.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -patch.pod.hostNetwork = true
        /// +host_network = true
        /// ```
        HOST_NETWORK_DNS = "host-network-dns";

        /// A JobSet's network settings break an address that its pods are given.
        ///
        /// Pods find each other under the JobSet's own name, which needs its default subdomain and DNS host names.
        /// Leave those fields out, or set the variable in `env`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  nodes = 2
        /// -patch.jobset.spec.network.subdomain = "net"
        /// ```
        UNRESOLVABLE_ADDRESS = "unresolvable-address";

        /// Only one of `TPU_WORKER_HOSTNAMES` and `TPU_WORKER_ID` is set.
        ///
        /// LeaderWorkerSet then adds none of its TPU variables. Set both, or neither.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  accelerator = "v6e-16"
        /// -env.TPU_WORKER_ID = "0"
        /// ```
        PARTIAL_TPU_VARIABLES = "partial-tpu-variables";

        /// A Job has a time limit of zero.
        ///
        /// It fails at once. Leave the limit out to have none.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -patch.job.activeDeadlineSeconds = 0
        /// +timeout = "12h"
        /// ```
        ZERO_DEADLINE = "zero-deadline";

        /// A JobSet has no replicated jobs.
        ///
        /// It is accepted and runs nothing. Keep at least one job.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -patch.remove = ["jobset.spec.replicatedJobs"]
        /// ```
        EMPTY_JOBSET = "empty-jobset";

        /// A replicated job has no replicas.
        ///
        /// It never runs. Give it at least one, or remove the job.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -patch.jobset.spec.replicatedJobs = [{ name = "worker", replicas = 0 }]
        /// ```
        ZERO_REPLICAS = "zero-replicas";

        /// `maxRestarts` is negative.
        ///
        /// That allows no restart at all, and does not mean unlimited. Give a large number instead.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -patch.jobset.spec.failurePolicy.maxRestarts = -1
        /// +max_restarts = 1000
        /// ```
        NEGATIVE_RESTARTS = "negative-restarts";

        /// A failure rule's message pattern is not a regular expression.
        ///
        /// It never matches. Put a backslash before punctuation that stands for itself.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///
        ///  [[patch.jobset.spec.failurePolicy.rules]]
        ///  name = "fatal"
        ///  action = "FailJobSet"
        /// -onJobFailureMessagePatterns = ['exit(1']
        /// +onJobFailureMessagePatterns = ['exit\(1']
        /// ```
        BAD_FAILURE_PATTERN = "bad-failure-pattern";

        /// A Job retries single pods, although each of its slices has a node pool to itself.
        ///
        /// JobSet keeps a slice in one node pool with its exclusive topology feature. When the first pod of such a
        /// slice fails, JobSet refuses replacements for the others, and the slice hangs. Use `max_restarts`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        /// -patch.job.backoffLimit = 3
        /// +max_restarts = 3
        /// ```
        EXCLUSIVE_RETRIES = "exclusive-retries";

        /// Exclusive topology is set on a whole JobSet that has several CPU jobs.
        ///
        /// Each of them would need a node pool to itself. Delete the annotation: pwc puts it on the TPU jobs already.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  groups = { train.accelerator = "v6e-16", load = {}, log = {} }
        /// -annotations."alpha.jobset.sigs.k8s.io/exclusive-topology" = "cloud.google.com/gke-nodepool"
        /// ```
        EXCLUSIVE_CPU_JOBS = "exclusive-cpu-jobs";

        /// The queue is named in an annotation.
        ///
        /// Kueue reads it from a label, so the workload would not be queued. Set `queue`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -annotations."kueue.x-k8s.io/queue-name" = "main"
        /// +queue = "main"
        /// ```
        QUEUE_ANNOTATION = "queue-annotation";

        /// The pods of a queued JobSet carry Kueue's label for the ClusterQueue.
        ///
        /// Kueue writes it on admission, and ends the workload if it finds another value. Remove the label.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  queue = "main"
        /// -pod_labels = { "kueue.x-k8s.io/cluster-queue-name" = "old" }
        /// ```
        CLUSTER_QUEUE_LABEL = "cluster-queue-label";

        /// The workload's queue is stopped.
        ///
        /// It admits nothing while it has a `stopPolicy`. Remove that, or use another queue.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///  queue = "main"
        ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
        ///
        ///  [cluster.queues.main]
        /// -patch.object.spec.stopPolicy = "Hold"
        /// ```
        STOPPED_QUEUE = "stopped-queue";

        /// A ClusterQueue names a flavor, topology or admission check that `[cluster]` does not make.
        ///
        /// The whole queue stays inactive until that object exists. Correct the name, or allow this rule if the cluster
        /// has it already.
        ///
        /// ```diff
        ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
        ///
        ///  [cluster.queues.main]
        /// -patch.object.spec.admissionChecksStrategy.admissionChecks = [{ name = "budget" }]
        /// ```
        UNKNOWN_KUEUE_OBJECT = "unknown-kueue-object";

        /// A queue's admission checks use MultiKueue in a way that Kueue does not support.
        ///
        /// A queue may have one MultiKueue check. It must apply to all the queue's pools, and the queue must have no
        /// provisioning check, such as that of a flex pool. Otherwise the queue stays inactive.
        ///
        /// ```diff
        ///  cluster.admission_checks.fleet = { controller = "kueue.x-k8s.io/multikueue", config = "fleet" }
        ///  cluster.queues.main.admission_checks = ["fleet"]
        ///
        ///  [cluster.pools.v6e]
        ///  accelerator = "v6e-16"
        /// -capacity = "flex"
        /// ```
        MULTIKUEUE_CHECKS = "multikueue-checks";

        /// A queued workload names a WorkloadPriorityClass that `[cluster]` lacks.
        ///
        /// Unless that class exists, Kueue never queues the workload, and it stays suspended. A PriorityClass of the
        /// same name will not do. Add it to `[cluster.workload_priorities]`, or use `priority`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///  queue = "main"
        ///  workload_priority = "batch"
        ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
        ///  cluster.queues.main = {}
        /// +cluster.workload_priorities.batch = 100
        /// ```
        UNKNOWN_WORKLOAD_PRIORITY = "unknown-workload-priority";

        /// A pod gets its chips from one pool, and its cpu or memory from another that selects a node pool.
        ///
        /// Kueue adds the node labels of both pools to the pod's selector. Unless that node pool has the chips, the
        /// workload is admitted and the pod stays pending. xpk sets Pathways queues up this way. Request only chips in
        /// such pods.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///  queue = "main"
        /// -resources.cpu = 8
        ///  cluster.managed = false
        ///  cluster.pools.v6e.accelerator = "v6e-16"
        ///  cluster.pools.cpu.node_selector."cloud.google.com/gke-nodepool" = "cpu-np"
        ///  cluster.queues.main.quota = { v6e.chips = 16, cpu.resources.cpu = 480 }
        /// ```
        SPLIT_FLAVORS = "split-flavors";

        /// A shipped script was saved with CRLF line endings or a byte order mark.
        ///
        /// Files arrive byte for byte. Linux takes those bytes as part of a `#!` line, and a shell as part of its
        /// commands. Save the script as UTF-8 with LF.
        ///
        /// ```diff
        ///  # job.pwc.toml
        ///  name = "job"
        ///  image = "app:1"
        ///  mounts.code = { path = "/code", files = ["run.sh"] }
        ///
        /// -$ printf 'date\r\n' > run.sh && pwc check job.pwc.toml
        /// +$ printf 'date\n' > run.sh && pwc check job.pwc.toml
        /// ```
        WINDOWS_SCRIPT = "windows-script";

        /// A shipped file holds what looks like a private key.
        ///
        /// It would be in the manifest, and in a ConfigMap that the whole namespace can read. Mount it from a Secret.
        ///
        /// ```diff
        ///  # conf/key.pem
        ///  -----BEGIN EXAMPLE PRIVATE KEY-----
        ///  AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
        ///
        ///  # conf/model.yaml
        ///  steps: 10
        ///
        ///  # job.pwc.toml
        ///  name = "job"
        ///  image = "app:1"
        /// -mounts.code = { path = "/code", files = ["conf/"] }
        /// +mounts.code = { path = "/code", files = ["conf/"], exclude = ["*.pem"] }
        ///
        ///  $ pwc check job.pwc.toml
        /// ```
        SHIPPED_PRIVATE_KEY = "private-key";

        /// `xla_flags` gives a TPU's flag to a pod without TPUs.
        ///
        /// There the flags go to `XLA_FLAGS`, and XLA aborts on one that it does not know. Delete the flag, or drop it with
        /// `unset` if it comes from a base.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "l4-1"
        /// -xla_flags.xla_tpu_enable_latency_hiding_scheduler = true
        /// +xla_flags.xla_gpu_enable_latency_hiding_scheduler = true
        /// ```
        TPU_FLAG_ELSEWHERE = "tpu-flag-elsewhere";
    }
}

//! Keys that change nothing where they stand.

warnings! {
    /// A key changes nothing here.
    ///
    /// The message says what happens instead. One spec builds for every target, so a key that has meaning on
    /// another target is only a warning.
    "no-effect" {
        /// A key belongs to the other target.
        ///
        /// JobSet and LeaderWorkerSet each lack some of the other's features. The help names the nearest equivalent.
        /// Allow this rule in a spec that is built for both.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        /// -ttl = "1d"
        /// ```
        OTHER_TARGET = "other-target";

        /// A top-level hardware key reaches no group.
        ///
        /// A group that sets its own `accelerator` inherits no other hardware key. Move the key into the group.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -slices = 2
        ///  groups.train.accelerator = "v6e-16"
        /// +groups.train.slices = 2
        /// ```
        UNINHERITED_KEY = "uninherited-key";

        /// Every group overrides a top-level key.
        ///
        /// The top-level value reaches no pod. Keys that come from a base are defaults, and are not reported.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -nodes = 8
        ///  groups.train.nodes = 4
        ///  groups.score.nodes = 1
        /// ```
        OVERRIDDEN_KEY = "overridden-key";

        /// `--target` replaces the `target` that a spec states.
        ///
        /// A JobSet runs to its end, and a LeaderWorkerSet restarts without end. Leave `target` out of a spec that is
        /// meant for both.
        ///
        /// ```diff
        ///  # job.pwc.toml
        ///  name = "job"
        ///  image = "app:1"
        /// -target = "lws"
        ///
        ///  $ pwc check job.pwc.toml --target jobset
        /// ```
        OVERRIDDEN_TARGET = "overridden-target";

        /// A value in `[vars]` holds an expression.
        ///
        /// `[vars]` holds plain values, so the `${{ }}` would reach the workload as typed. Write the expression where
        /// the value is used.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -vars.output = "gs://acme/${{ name }}"
        /// -env.OUTPUT = "${{ vars.output }}"
        /// +vars.bucket = "gs://acme"
        /// +env.OUTPUT = "${{ vars.bucket }}/${{ name }}"
        /// ```
        EXPRESSION_IN_VARS = "expression-in-vars";

        /// A variable is written in brackets that do not make an expression.
        ///
        /// Only `${{ }}` makes an expression. `{{ vars.size }}` and `${vars.size}` reach the workload as typed.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  vars.size = "8b"
        /// -env.MODEL = "orca-{{ vars.size }}"
        /// +env.MODEL = "orca-${{ vars.size }}"
        /// ```
        UNFILLED_VARIABLE = "unfilled-variable";

        /// `--set` gives a variable that no spec declares or reads.
        ///
        /// Its name is probably misspelt, and the variable that was meant keeps its value.
        ///
        /// ```diff
        ///  # job.pwc.toml
        ///  name = "job"
        ///  image = "app:1"
        ///  env.SEED = "${{ vars.seed }}"
        ///  vars.seed = 0
        ///
        /// -$ pwc check job.pwc.toml --set vars.sed=1
        /// +$ pwc check job.pwc.toml --set vars.seed=1
        /// ```
        UNUSED_VARIABLE = "unused-variable";

        /// No expression reads a variable of `[sweep]`.
        ///
        /// Each entry of `[sweep]`, called an axis, sets a variable. It never sets a key, even one of the same name, so
        /// these runs would all do the same work. To repeat a run on purpose, use the axis in `run_id`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// +nodes = "${{ vars.nodes }}"
        ///  sweep.nodes = [1, 2]
        /// ```
        UNREAD_AXIS = "unread-axis";

        /// One file sets a variable in both `[vars]` and `[sweep]`.
        ///
        /// The sweep replaces the value in every run. To fix a swept variable at one value, set it in a later layer or
        /// with `--set`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  env.SEED = "${{ vars.seed }}"
        /// -vars.seed = 7
        ///  sweep.seed = [0, 1]
        /// ```
        SWEPT_VARIABLE = "swept-variable";

        /// A file that describes only a cluster is built for a workload's target.
        ///
        /// It has no workload to emit. Add `kueue` to `--target` for its queues.
        ///
        /// ```diff
        ///  # cluster.pwc.toml
        ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
        ///  cluster.queues.main = {}
        ///
        /// -$ pwc check cluster.pwc.toml --target jobset
        /// +$ pwc check cluster.pwc.toml --target kueue
        /// ```
        CLUSTER_ONLY_FILE = "cluster-only-file";

        /// Kueue's objects are asked for, and the cluster has `managed = false`.
        ///
        /// Someone else owns those objects, so pwc emits none. Set `managed = true` to take them over.
        ///
        /// ```diff
        ///  # cluster.pwc.toml
        /// -cluster.managed = false
        ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
        ///  cluster.queues.main = {}
        ///
        ///  $ pwc check cluster.pwc.toml --target kueue
        /// ```
        UNMANAGED_CLUSTER = "unmanaged-cluster";

        /// `shell` is set, and no `command` is a script.
        ///
        /// A `command` that is a list runs as it is, with no shell. Write it as text, or delete `shell`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  shell = "sh"
        /// -command = ["python", "train.py"]
        /// +command = "python train.py"
        /// ```
        SHELL_WITHOUT_SCRIPT = "shell-without-script";

        /// A table changes one of pwc's own sidecars, which is not added here.
        ///
        /// Turn on the feature that adds the sidecar, or delete the table.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        /// +debug.stack_traces = true
        ///  sidecars.stack-traces.resources.cpu = 1
        /// ```
        ABSENT_SIDECAR = "absent-sidecar";

        /// `on` selects a kind of pod that this workload lacks.
        ///
        /// A JobSet has no leader, and a replica of one pod has no workers. Name a pod that exists, or delete `on`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -mounts.data = { path = "/data", pvc = "datasets", on = "leader" }
        /// +mounts.data = { path = "/data", pvc = "datasets" }
        /// ```
        UNMATCHED_ON = "unmatched-on";

        /// `networks` is set, and no pod joins them.
        ///
        /// Pods join these networks only if they use a `gpu_network` and do not use `host_network`. By default, a
        /// workload of one node has no `gpu_network`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "l4-1"
        /// -networks = ["gpu-0", "gpu-1"]
        /// ```
        UNUSED_NETWORKS = "unused-networks";

        /// `restart_on_exit_codes` is set where no main container runs.
        ///
        /// The key applies only to the exit codes of the main container. Set it in the spec that runs the program.
        ///
        /// ```diff
        ///  name = "job"
        ///  accelerator = "v6e-16"
        ///  pathways = { mode = "headless", scratch = "gs://acme/scratch", version = "jax-0.12.0" }
        ///  max_restarts = 3
        /// -restart_on_exit_codes = [42]
        /// ```
        EXIT_CODES_WITHOUT_MAIN = "exit-codes-without-main";

        /// `restart_on_exit_codes` is set while `max_restarts` is 0.
        ///
        /// Every failure ends the job, whatever its exit code. Set `max_restarts`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  restart_on_exit_codes = [42]
        /// +max_restarts = 3
        /// ```
        EXIT_CODES_WITHOUT_RESTARTS = "exit-codes-without-restarts";

        /// The job is done before one of its groups starts.
        ///
        /// The group waits for every group in `done_when` to complete, and the job ends at that moment. Name the last
        /// group in `done_when`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  groups.train = {}
        ///  groups.report.depends_on = { train = "complete" }
        /// -done_when = "train"
        /// +done_when = "report"
        /// ```
        GROUP_NEVER_STARTS = "group-never-starts";

        /// `serve.health` or `serve.startup_timeout` adds no probe.
        ///
        /// `[serve]` cannot add probes if there is no main container, if that container has its own startup and
        /// readiness probes, or if it is shared by several hosts of a JobSet's group. The message says which.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  serve = { port = 8000, health = "/health" }
        /// -probes = { startup = { tcp = 8000 }, readiness = { tcp = 8000 } }
        /// ```
        UNUSED_HEALTH_CHECK = "unused-health-check";

        /// `elastic_slices` is set while a lost pod restarts its whole replica.
        ///
        /// The program gets no chance to go on without the slice. Restart only the pod.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  accelerator = "v6e-16"
        ///  slices = 2
        ///  elastic_slices = 1
        ///  pathways = { scratch = "gs://acme/scratch", version = "jax-0.12.0" }
        /// -lws.restart = "group"
        /// +lws.restart = "pod"
        /// ```
        ELASTIC_WITH_REPLICA_RESTART = "elastic-with-replica-restart";

        /// `replicas` is set beside `[autoscale]`.
        ///
        /// The autoscaler decides the size, and the set starts at `autoscale.min`. Delete `replicas`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  resources.cpu = 1
        ///  autoscale = { min = 2, max = 8, cpu = 70 }
        /// -replicas = 4
        /// ```
        AUTOSCALED_REPLICAS = "autoscaled-replicas";

        /// `pathways.version` is set, and every Pathways image has its own tag.
        ///
        /// Delete `version`, or take the tags off the images.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///
        ///  [pathways]
        ///  scratch = "gs://acme/scratch"
        ///  server_image = "acme/server:1"
        ///  proxy_image = "acme/proxy:1"
        /// -version = "jax-0.12.0"
        /// ```
        UNUSED_PATHWAYS_VERSION = "unused-pathways-version";

        /// A key is for a part of Pathways that this workload does not run.
        ///
        /// A headless workload has no main container, a shared service has no proxy, and a client has no workers. Set
        /// the key in the spec that runs that part.
        ///
        /// ```diff
        ///  name = "job"
        ///  accelerator = "v6e-16"
        ///  pathways = { mode = "headless", scratch = "gs://acme/scratch", version = "jax-0.12.0" }
        /// -debug.stack_traces = true
        /// ```
        PATHWAYS_MODE = "pathways-mode";

        /// A pool sets a hardware key that only a workload reads.
        ///
        /// A pool describes nodes, and its size is its `slices` or `nodes`. Set the key in the workload.
        ///
        /// ```diff
        /// -cluster.pools.cpu = { accelerator = "n2-standard-32", nodes = 4, replicas = 2 }
        /// +cluster.pools.cpu = { accelerator = "n2-standard-32", nodes = 8 }
        ///  cluster.queues.main = {}
        /// ```
        WORKLOAD_KEY_IN_POOL = "workload-key-in-pool";

        /// A CPU pool has hosts of unknown size, so its quota limits nothing.
        ///
        /// Name a machine type as `accelerator`, or say what one host has in `resources`.
        ///
        /// ```diff
        /// -cluster.pools.cpu = { accelerator = "cpu", nodes = 4 }
        /// +cluster.pools.cpu = { accelerator = "n2-standard-32", nodes = 4 }
        ///  cluster.queues.main = {}
        /// ```
        UNSIZED_POOL = "unsized-pool";

        /// A CPU pool asks for flex capacity.
        ///
        /// Kueue's `flex-start` check provisions only TPU and GPU nodes. Use on-demand or spot capacity.
        ///
        /// ```diff
        /// -cluster.pools.cpu = { accelerator = "n2-standard-32", nodes = 4, capacity = "flex" }
        /// +cluster.pools.cpu = { accelerator = "n2-standard-32", nodes = 4, capacity = "spot" }
        ///  cluster.queues.main = {}
        /// ```
        FLEX_CPU_POOL = "flex-cpu-pool";

        /// A queue sets `reclaim` and has no `cohort`.
        ///
        /// It lends nothing, so there is nothing to take back. Give it and the queues that it shares with the same
        /// `cohort`.
        ///
        /// ```diff
        ///  cluster.pools.v6e = { accelerator = "v6e-16", slices = 4 }
        ///  cluster.queues.main.reclaim = "any"
        /// +cluster.queues.main.cohort = "lab"
        /// ```
        RECLAIM_WITHOUT_COHORT = "reclaim-without-cohort";
    }
}

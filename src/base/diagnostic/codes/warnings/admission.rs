//! Risks in the finished objects.

warnings! {
    /// `$(NAME)` refers to a variable that the container does not have.
    ///
    /// Kubernetes leaves such a reference as it stands, and does not see variables that the image sets. Define the
    /// variable in `env`, write `$NAME` in a script, or write `$$(NAME)` if the text itself is meant.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  args = ["--data=$(DATA)"]
    /// +env.DATA = "/data"
    /// ```
    "unknown-variable" {
        UNKNOWN_VARIABLE = "reference";
    }

    /// A shell's `$NAME` or `$(command)` is written where no shell reads it.
    "shell-variable" {
        /// An argument holds `$NAME`, and no shell reads it.
        ///
        /// `args`, and a `command` that is a list, reach the program as they are. Write `$(NAME)`, which Kubernetes
        /// fills in, or write `command` as text, which runs as a script.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  env.DATA = "/data"
        /// -command = ["train", "--data=$DATA"]
        /// +command = ["train", "--data=$(DATA)"]
        /// ```
        SHELL_VARIABLE = "argument";

        /// A value of `env` holds `$NAME`.
        ///
        /// Kubernetes fills in `$(NAME)`, but only from the container's other variables. It cannot see the image's, so
        /// only a script can add to `PATH`.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -env.PATH = "/opt/bin:$PATH"
        /// -command = "train"
        /// +command = "export PATH=/opt/bin:$PATH; train"
        /// ```
        SHELL_VARIABLE_IN_ENV = "env";

        /// `workdir` holds `~` or `$`.
        ///
        /// No shell expands the path, so write it out in full.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -workdir = "$HOME/app"
        /// +workdir = "/root/app"
        /// ```
        SHELL_VARIABLE_IN_WORKDIR = "workdir";
    }

    /// Nothing keeps the hosts of a TPU slice together.
    ///
    /// A slice is one node pool. Hosts from two of them cannot work as one, so pods stay pending or the program hangs.
    "split-slice" {
        /// A slice has neither exclusive topology nor Kueue's topology-aware placement.
        ///
        /// pwc normally adds an exclusive-topology annotation, which keeps each slice in one node pool. Without it, the
        /// scheduler spreads the hosts over every node pool of that shape. Restore the annotation, or select one node
        /// pool.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  accelerator = "v6e-16"
        /// -patch.remove = ["lws.metadata.annotations"]
        /// ```
        SPLIT_SLICE = "tpu";

        /// Kueue picks a slice's hosts, and its topology has no level for the node pool.
        ///
        /// When `topology_levels` ends in the host name, Kueue picks each node itself, and ignores the annotation that
        /// keeps a slice in one node pool. Add the node pool as a level, and pwc has Kueue keep each slice in one.
        /// Allow the rule if the level that you require never holds two slices.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  accelerator = "v6e-16"
        ///  queue = "main"
        ///  cluster.queues.main = {}
        ///  cluster.pools.v6e.accelerator = "v6e-16"
        ///  cluster.pools.v6e.slices = 2
        /// -cluster.pools.v6e.topology_levels = ["kubernetes.io/hostname"]
        /// +cluster.pools.v6e.topology_levels = ["cloud.google.com/gke-nodepool", "kubernetes.io/hostname"]
        /// ```
        KUEUE_SPLITS_SLICE = "topology-levels";
    }

    /// A field works only behind a feature gate that is off by default.
    ///
    /// With the gate off, the object is refused or the field is dropped. Allow the rule if the cluster has it on.
    "feature-gate" {
        /// `restartStrategy` is `InPlaceRestart`.
        ///
        /// JobSet refuses it unless its `InPlaceRestart` gate is on. Do without it, or turn the gate on and allow this
        /// rule.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  max_restarts = 3
        /// -patch.jobset.spec.failurePolicy.restartStrategy = "InPlaceRestart"
        /// -patch.job = { backoffLimit = 2147483647, podReplacementPolicy = "Failed" }
        /// ```
        IN_PLACE_RESTART = "in-place-restart";

        /// A failure rule restarts a single Job.
        ///
        /// JobSet refuses the actions `RestartJob` and `RestartJobAndIgnoreMaxRestarts` unless its `RestartJob` gate is
        /// on. Restart the whole JobSet, or turn the gate on and allow this rule.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -patch.jobset.spec.failurePolicy.rules = [{ name = "retry", action = "RestartJob" }]
        /// +patch.jobset.spec.failurePolicy.rules = [{ name = "retry", action = "RestartJobSet" }]
        /// ```
        RESTART_JOB = "restart-job";

        /// A LeaderWorkerSet names a queue, and Kueue is older than 0.16.
        ///
        /// Those releases queue a LeaderWorkerSet only when that integration is turned on in their configuration.
        /// Upgrade Kueue, or turn it on and allow this rule.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  queue = "main"
        /// -cluster.kueue = "0.15"
        /// +cluster.kueue = "0.16"
        /// ```
        QUEUED_LWS = "queued-lws";

        /// A field needs a gate that the cluster's release of Kubernetes has off by default.
        ///
        /// The server drops the field, and the pods run without it. Upgrade Kubernetes, do without the field, or turn
        /// the gate on and allow this rule.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  patch.pod.hostUsers = false
        /// -cluster.kubernetes = "1.32"
        /// +cluster.kubernetes = "1.33"
        /// ```
        KUBERNETES_GATE = "kubernetes";

        /// A field is too new for the CRD of any JobSet or LeaderWorkerSet release that pwc knows.
        ///
        /// Each CRD holds its own copy of the pod's schema, and refuses or drops what that lacks. Do without the field.
        /// If the cluster has a newer CRD and the field's gate is on, check with `--crds` and allow this rule.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        /// -patch.pod.volumes = [{ name = "scratch", emptyDir.mode = 448 }]
        /// +patch.pod.volumes = [{ name = "scratch", emptyDir = {} }]
        /// ```
        FIELD_NOT_IN_CRD = "not-in-crd";

        /// A workload asks Kueue 0.13 to place its pods by topology.
        ///
        /// That release does so only with its `TopologyAwareScheduling` gate on. Upgrade Kueue, or turn the gate on and
        /// allow this rule.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  queue = "main"
        ///  resources.cpu = 1
        ///  place.required = "cloud.google.com/gce-topology-block"
        /// -cluster.kueue = "0.13"
        /// +cluster.kueue = "0.14"
        /// ```
        TOPOLOGY_GATE = "topology";

        /// `max_unavailable` is 0, and LWS is older than 0.9.
        ///
        /// Those releases copy the value to a StatefulSet, which Kubernetes refuses where its gate
        /// `MaxUnavailableStatefulSet` is on: from 1.37, and in the first releases of 1.35. No pod is then made. Upgrade
        /// LWS, or let one replica be down.
        ///
        /// ```diff
        ///  name = "job"
        ///  image = "app:1"
        ///  target = "lws"
        ///  replicas = 2
        ///  lws = { max_surge = 1, max_unavailable = 0 }
        /// -cluster.lws = "0.8"
        /// +cluster.lws = "0.9"
        /// ```
        ZERO_UNAVAILABLE = "zero-unavailable";
    }

    /// Applying the same manifest a second time would fail, or stop the workload.
    ///
    /// GitOps tools apply again and again. Kueue owns `suspend` in a queued JobSet, so applying that field again
    /// overrules Kueue, and can kill the running pods. Leave it out.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  queue = "main"
    /// -patch.jobset.spec.suspend = true
    /// ```
    "unsafe-to-reapply" {
        QUEUED_SUSPEND = "queued-suspend";
    }

    /// `--crds` has no definition for a kind that the output holds.
    ///
    /// Objects of that kind were not validated. If the definitions are all of a cluster's, that controller is not
    /// installed there and applying will fail.
    ///
    /// ```diff
    ///  # job.pwc.toml
    ///  name = "job"
    ///  image = "app:1"
    /// -target = "lws"
    ///
    ///  # crds.yaml
    ///  apiVersion: apiextensions.k8s.io/v1
    ///  kind: CustomResourceDefinition
    ///  spec:
    ///    group: jobset.x-k8s.io
    ///    names: {kind: JobSet}
    ///    versions:
    ///    - name: v1alpha2
    ///      served: true
    ///      schema: {openAPIV3Schema: {x-kubernetes-preserve-unknown-fields: true}}
    ///
    ///  $ pwc check job.pwc.toml --crds crds.yaml
    /// ```
    "missing-crd" {
        MISSING_CRD = "kind";
    }
}

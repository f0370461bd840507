//! What the API server, a controller or the scheduler would refuse in the finished objects.

errors! {
    /// A name, label or key breaks Kubernetes' syntax.
    ///
    /// Most names take lower-case letters, digits and `-`. A JobSet or LeaderWorkerSet with a bad name in its pod
    /// template is accepted, and then never gets a pod. The help gives a corrected name.
    ///
    /// ```diff
    /// -name = "My_Job"
    /// +name = "my-job"
    ///  image = "app:1"
    /// ```
    INVALID_NAME = "invalid-name";

    /// A name leaves no room for the names that controllers derive from it.
    ///
    /// Pod names, host names and labels hold at most 63 characters, and controllers build them from the workload's
    /// name, a group's name, indexes and hashes. pwc never truncates: shorten the name to the length in the help.
    ///
    /// ```diff
    /// -name = "deepseek-r1-distill-fine-tuning-production-us-central1-a"
    /// +name = "r1-tune-prod"
    ///  image = "app:1"
    /// ```
    NAME_TOO_LONG = "name-too-long";

    /// Two workloads that are checked together need the same name in one namespace.
    ///
    /// That includes what controllers create: a JobSet `a` with a group `b-c` makes the same Jobs as a JobSet `a-b`
    /// with a group `c`, and every JobSet and LeaderWorkerSet makes a headless Service of its own name. Rename one,
    /// or give them different namespaces.
    ///
    /// ```diff
    ///  # a.pwc.toml
    ///  name = "train"
    ///  image = "app:1"
    ///
    ///  # b.pwc.toml
    /// -name = "train"
    /// +name = "evaluate"
    ///  image = "app:1"
    ///
    ///  $ pwc check a.pwc.toml b.pwc.toml
    /// ```
    NAME_CLASH = "name-clash";

    /// A list holds the same name, path or port twice.
    ///
    /// Containers, volumes, variables, mount paths and ports are each unique in their pod or container, those that
    /// pwc adds included. Rename or remove one.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  mounts.data = { path = "/data", pvc = "datasets" }
    /// -mounts.cache = { path = "/data", empty = "disk" }
    /// +mounts.cache = { path = "/cache", empty = "disk" }
    /// ```
    DUPLICATE_ENTRY = "duplicate-entry";

    /// Kubernetes would refuse a container's requests or limits.
    ///
    /// A request is at most its limit. Accelerators and other devices have a domain in their name, come in whole
    /// numbers, and need a limit that equals the request.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -resources.memory = { request = "64Gi", limit = "32Gi" }
    /// +resources.memory = { request = "32Gi", limit = "64Gi" }
    /// ```
    INVALID_RESOURCES = "invalid-resources";

    /// The placement asked for cannot be satisfied.
    ///
    /// Exclusive topology gives each slice a node pool of its own, and Kueue's topology annotations divide pods
    /// into equal slices. When these contradict the selectors or sizes, pods stay pending or gated for ever.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  accelerator = "v6e-16"
    ///  slices = 2
    /// -node_selector = { "cloud.google.com/gke-nodepool" = "tpu-a" }
    /// ```
    INVALID_PLACEMENT = "invalid-placement";

    /// A queued JobSet has more replicated jobs than Kueue takes.
    ///
    /// The limit is 18 from Kueue 0.19, 10 in 0.18 and 8 before. Past it Kueue makes no Workload and reports
    /// nothing. Use fewer groups, or split the work into several specs.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    ///  queue = "main"
    ///  groups = { a = {}, b = {}, c = {}, d = {}, e = {}, f = {}, g = {}, h = {}, i = {} }
    /// -cluster.kueue = "0.17"
    /// +cluster.kueue = "0.18"
    /// ```
    TOO_MANY_JOBS = "too-many-jobs";

    /// A pod sets a label or an annotation that belongs to Kueue.
    ///
    /// Kueue finds a workload's pods by its own labels, and queues each pod separately if the queue is named on the
    /// pod. Remove the label, and name the queue with `queue`.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -pod_labels = { "kueue.x-k8s.io/queue-name" = "main" }
    /// +queue = "main"
    /// ```
    RESERVED_LABEL = "reserved-label";

    /// Linux cannot pass an argument or a variable to the program.
    ///
    /// One argument or variable holds less than 128 KiB and no NUL character; otherwise the container fails to
    /// start. Put large scripts and data in the image, or mount them from a ConfigMap.
    ///
    /// ```diff
    ///  name = "job"
    ///  image = "app:1"
    /// -env.SEPARATOR = "\u0000"
    /// +env.SEPARATOR = ","
    /// ```
    UNPASSABLE_TEXT = "unpassable-text";

    /// What `--crds` names is not a usable set of CustomResourceDefinitions.
    ///
    /// It takes files or folders of `apiextensions.k8s.io/v1` definitions, with one definition of each kind.
    /// `kubectl get crd -o yaml > crds.yaml` saves a cluster's own.
    ///
    /// ```diff
    ///  # job.pwc.toml
    ///  name = "job"
    ///  image = "app:1"
    ///
    ///  # crds.yaml
    ///  apiVersion: apiextensions.k8s.io/v1
    ///  kind: CustomResourceDefinition
    ///  metadata: {name: jobsets.jobset.x-k8s.io}
    ///  spec:
    ///    group: jobset.x-k8s.io
    ///    names: {kind: JobSet}
    /// +  versions: [{name: v1alpha2, served: true, schema: {openAPIV3Schema: {x-kubernetes-preserve-unknown-fields: true}}}]
    ///
    ///  $ pwc check job.pwc.toml --crds crds.yaml
    /// ```
    BAD_CRD = "bad-crd";

    /// The CustomResourceDefinition given to `--crds` would refuse an object, or drop one of its fields.
    ///
    /// An API server discards the fields that its CRD lacks, so the workload runs without them. Upgrade the
    /// controller and its CRD, or do without the feature. The version keys in `[cluster]` make pwc write for an
    /// older release.
    ///
    /// ```diff
    ///  # job.pwc.toml
    ///  name = "job"
    ///  image = "app:1"
    ///
    ///  # crds.yaml
    ///  apiVersion: apiextensions.k8s.io/v1
    ///  kind: CustomResourceDefinition
    ///  spec:
    ///    group: jobset.x-k8s.io
    ///    names: {kind: JobSet}
    ///    versions:
    /// -  - name: v1alpha1
    /// +  - name: v1alpha2
    ///      served: true
    ///      schema: {openAPIV3Schema: {x-kubernetes-preserve-unknown-fields: true}}
    ///
    ///  $ pwc check job.pwc.toml --crds crds.yaml
    /// ```
    CRD_MISMATCH = "crd-mismatch";
}

apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: very-low
value: 100
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: low
value: 250
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: medium
value: 500
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: high
value: 750
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: very-high
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: release
value: 2000
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: cpu
spec:
  nodeLabels:
    cloud.google.com/gke-nodepool: cpu-np
    node.kubernetes.io/instance-type: n2-standard-64
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: v6e
spec:
  nodeLabels:
    cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
    cloud.google.com/gke-tpu-topology: 4x4
  nodeTaints:
  - key: google.com/tpu
    effect: NoSchedule
  - key: pwc.dev/capacity
    value: on-demand
    effect: NoSchedule
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: v6e-spot
spec:
  nodeLabels:
    cloud.google.com/gke-spot: "true"
    cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
    cloud.google.com/gke-tpu-topology: 4x4
  nodeTaints:
  - key: google.com/tpu
    effect: NoSchedule
  - key: cloud.google.com/gke-spot
    value: "true"
    effect: NoSchedule
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: h100
spec:
  nodeLabels:
    cloud.google.com/gke-accelerator: nvidia-h100-mega-80gb
    cloud.google.com/reservation-name: acme-h100
  nodeTaints:
  - key: nvidia.com/gpu
    effect: NoSchedule
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: research
spec:
  cohortName: acme
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: In
      values:
      - research
      - sandbox
  preemption:
    withinClusterQueue: LowerPriority
    reclaimWithinCohort: Never
  resourceGroups:
  - coveredResources:
    - cpu
    - memory
    - ephemeral-storage
    - google.com/tpu
    - nvidia.com/gpu
    flavors:
    - name: cpu
      resources:
      - name: cpu
        nominalQuota: "256"
      - name: memory
        nominalQuota: 1Ti
      - name: ephemeral-storage
        nominalQuota: 400Ti
      - name: google.com/tpu
        nominalQuota: "0"
      - name: nvidia.com/gpu
        nominalQuota: "0"
    - name: v6e
      resources:
      - name: cpu
        nominalQuota: "1440"
        borrowingLimit: "1440"
      - name: memory
        nominalQuota: 5760Gi
        borrowingLimit: 5760Gi
      - name: ephemeral-storage
        nominalQuota: 800Ti
        borrowingLimit: 800Ti
      - name: google.com/tpu
        nominalQuota: "32"
        borrowingLimit: "32"
      - name: nvidia.com/gpu
        nominalQuota: "0"
    - name: v6e-spot
      resources:
      - name: cpu
        nominalQuota: "4320"
        borrowingLimit: "1440"
        lendingLimit: "2880"
      - name: memory
        nominalQuota: 17280Gi
        borrowingLimit: 5760Gi
        lendingLimit: 11520Gi
      - name: ephemeral-storage
        nominalQuota: 2400Ti
        borrowingLimit: 800Ti
        lendingLimit: 1600Ti
      - name: google.com/tpu
        nominalQuota: "96"
        borrowingLimit: "32"
        lendingLimit: "64"
      - name: nvidia.com/gpu
        nominalQuota: "0"
    - name: h100
      resources:
      - name: cpu
        nominalQuota: "1664"
      - name: memory
        nominalQuota: 14976Gi
      - name: ephemeral-storage
        nominalQuota: 800Ti
      - name: google.com/tpu
        nominalQuota: "0"
      - name: nvidia.com/gpu
        nominalQuota: "64"
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: prod
spec:
  cohortName: acme
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: In
      values:
      - prod
  preemption:
    withinClusterQueue: Never
    reclaimWithinCohort: Any
  resourceGroups:
  - coveredResources:
    - cpu
    - memory
    - ephemeral-storage
    - google.com/tpu
    - nvidia.com/gpu
    flavors:
    - name: cpu
      resources:
      - name: cpu
        nominalQuota: "256"
      - name: memory
        nominalQuota: 1Ti
      - name: ephemeral-storage
        nominalQuota: 400Ti
      - name: google.com/tpu
        nominalQuota: "0"
      - name: nvidia.com/gpu
        nominalQuota: "0"
    - name: v6e
      resources:
      - name: cpu
        nominalQuota: "4320"
        lendingLimit: "1440"
      - name: memory
        nominalQuota: 17280Gi
        lendingLimit: 5760Gi
      - name: ephemeral-storage
        nominalQuota: 2400Ti
        lendingLimit: 800Ti
      - name: google.com/tpu
        nominalQuota: "96"
        lendingLimit: "32"
      - name: nvidia.com/gpu
        nominalQuota: "0"
    - name: v6e-spot
      resources:
      - name: cpu
        nominalQuota: "1440"
      - name: memory
        nominalQuota: 5760Gi
      - name: ephemeral-storage
        nominalQuota: 800Ti
      - name: google.com/tpu
        nominalQuota: "32"
      - name: nvidia.com/gpu
        nominalQuota: "0"
    - name: h100
      resources:
      - name: cpu
        nominalQuota: "0"
        borrowingLimit: "832"
      - name: memory
        nominalQuota: "0"
        borrowingLimit: 7488Gi
      - name: ephemeral-storage
        nominalQuota: "0"
        borrowingLimit: 400Ti
      - name: google.com/tpu
        nominalQuota: "0"
      - name: nvidia.com/gpu
        nominalQuota: "0"
        borrowingLimit: "32"
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: research
  namespace: research
spec:
  clusterQueue: research
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: research
  namespace: sandbox
spec:
  clusterQueue: research
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: prod
  namespace: prod
spec:
  clusterQueue: prod

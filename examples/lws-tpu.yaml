apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata:
  name: lark-serve
  annotations:
    leaderworkerset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool
spec:
  replicas: 2
  startupPolicy: LeaderCreated
  rolloutStrategy:
    type: RollingUpdate
    rollingUpdateConfiguration:
      maxSurge: 0
      maxUnavailable: 1
  leaderWorkerTemplate:
    restartPolicy: RecreateGroupOnPodRestart
    size: 4
    workerTemplate:
      metadata:
        annotations:
          gke-gcsfuse/cpu-limit: "0"
          gke-gcsfuse/ephemeral-storage-limit: "0"
          gke-gcsfuse/memory-limit: "0"
          gke-gcsfuse/volumes: "true"
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchExpressions:
                - key: leaderworkerset.sigs.k8s.io/group-key
                  operator: Exists
              mismatchLabelKeys:
              - leaderworkerset.sigs.k8s.io/group-key
              namespaceSelector: {}
              topologyKey: cloud.google.com/gke-nodepool
            - labelSelector:
                matchExpressions:
                - key: jobset.sigs.k8s.io/job-key
                  operator: Exists
              namespaceSelector: {}
              topologyKey: cloud.google.com/gke-nodepool
        nodeSelector:
          cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
          cloud.google.com/gke-tpu-topology: 4x4
        tolerations:
        - key: google.com/tpu
          operator: Exists
          effect: NoSchedule
        containers:
        - name: main
          image: us-docker.pkg.dev/acme/ml/lark-server:3.1.0
          command:
          - python3
          - -m
          - lark.server
          - --weights=/weights
          - --coordinator=$(LWS_LEADER_ADDRESS):1234
          env:
          - name: PWC_SLICES
            value: "1"
          - name: PWC_HOSTS
            value: "4"
          - name: PWC_CHIPS
            value: "16"
          livenessProbe:
            failureThreshold: 3
            grpc:
              port: 9000
            initialDelaySeconds: 600
            periodSeconds: 30
            timeoutSeconds: 5
          ports:
          - name: grpc
            containerPort: 9000
          resources:
            requests:
              google.com/tpu: "4"
            limits:
              google.com/tpu: "4"
          volumeMounts:
          - name: weights
            mountPath: /weights
            readOnly: true
          - name: dshm
            mountPath: /dev/shm
        volumes:
        - name: weights
          persistentVolumeClaim:
            claimName: lark-weights
            readOnly: true
        - name: dshm
          emptyDir:
            medium: Memory

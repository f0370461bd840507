apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: finch-tune-fa89441e
  namespace: research
  labels:
    kueue.x-k8s.io/queue-name: flex
  annotations:
    provreq.kueue.x-k8s.io/maxRunDurationSeconds: "172800"
spec:
  ttlSecondsAfterFinished: 3600
  network:
    enableDNSHostnames: true
    publishNotReadyAddresses: true
  failurePolicy:
    maxRestarts: 0
    rules:
    - name: timeout
      action: FailJobSet
      onJobFailureReasons:
      - DeadlineExceeded
  replicatedJobs:
  - name: worker
    replicas: 1
    template:
      metadata:
        annotations:
          alpha.jobset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool
      spec:
        parallelism: 8
        completions: 8
        activeDeadlineSeconds: 172800
        backoffLimit: 0
        completionMode: Indexed
        template:
          spec:
            restartPolicy: Never
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                  - matchExpressions:
                    - key: cloud.google.com/gke-spot
                      operator: DoesNotExist
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                - labelSelector:
                    matchExpressions:
                    - key: jobset.sigs.k8s.io/job-key
                      operator: Exists
                  mismatchLabelKeys:
                  - jobset.sigs.k8s.io/job-key
                  namespaceSelector: {}
                  topologyKey: cloud.google.com/gke-nodepool
            nodeSelector:
              cloud.google.com/gke-queued: "true"
              cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
              cloud.google.com/gke-tpu-topology: 4x8
            priorityClassName: medium
            tolerations:
            - key: google.com/tpu
              operator: Exists
              effect: NoSchedule
            - key: cloud.google.com/gke-queued
              operator: Equal
              value: "true"
              effect: NoSchedule
            containers:
            - name: main
              image: us-docker.pkg.dev/acme/ml/finch:2026-12-01
              command:
              - bash
              - -c
              - |
                { "$0" -e -o pipefail -c "$@" <&3 3<&- & } 3<&0
                stop() {
                  trap : TERM; kill $!; sent=$!
                  while read -r kids </proc/thread-self/children; [ "$kids" ]; do
                    for p in $kids; do
                      read -r name </proc/$p/comm
                      case $name in cat|tee|grep|sed|*awk) continue; esac
                      case " $sent " in *" $p "*) ;; *) kill $p; sent="$sent $p"; esac
                    done
                    sleep 0.1
                  done 2>/dev/null
                  wait $!; exit 143
                }
                trap stop TERM
                wait $!
              - bash
              - python3 -m finch.tune --out=gs://acme-runs/finch-tune
              - bash
              env:
              - name: PWC_SLICES
                value: "1"
              - name: PWC_HOSTS
                value: "8"
              - name: PWC_CHIPS
                value: "32"
              resources:
                requests:
                  google.com/tpu: "4"
                limits:
                  google.com/tpu: "4"
              volumeMounts:
              - name: dshm
                mountPath: /dev/shm
            volumes:
            - name: dshm
              emptyDir:
                medium: Memory

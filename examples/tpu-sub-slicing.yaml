apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: wren-ablation
  namespace: research
  labels:
    kueue.x-k8s.io/queue-name: ablations
spec:
  network:
    enableDNSHostnames: true
    publishNotReadyAddresses: true
  failurePolicy:
    maxRestarts: 0
  replicatedJobs:
  - name: worker
    replicas: 1
    template:
      spec:
        parallelism: 4
        completions: 4
        backoffLimit: 0
        completionMode: Indexed
        template:
          metadata:
            annotations:
              cloud.google.com/gke-tpu-slice-topology: 4x4
              kueue.x-k8s.io/podset-required-topology: cloud.google.com/gke-tpu-slice-4x4-id
          spec:
            restartPolicy: Never
            nodeSelector:
              cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
            priorityClassName: low
            tolerations:
            - key: google.com/tpu
              operator: Exists
              effect: NoSchedule
            - key: pwc.dev/capacity
              operator: Equal
              value: on-demand
              effect: NoSchedule
            containers:
            - name: main
              image: us-docker.pkg.dev/acme/ml/wren:2026-12-01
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
              - python3 -m wren.train --steps=2000
              - bash
              env:
              - name: PWC_SLICES
                value: "1"
              - name: PWC_HOSTS
                value: "4"
              - name: PWC_CHIPS
                value: "16"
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

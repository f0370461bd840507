apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: count-chips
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
      metadata:
        annotations:
          alpha.jobset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool
      spec:
        parallelism: 4
        completions: 4
        backoffLimit: 0
        completionMode: Indexed
        template:
          spec:
            restartPolicy: Never
            nodeSelector:
              cloud.google.com/gke-tpu-accelerator: tpu-v5-lite-podslice
              cloud.google.com/gke-tpu-topology: 4x4
            tolerations:
            - key: google.com/tpu
              operator: Exists
              effect: NoSchedule
            containers:
            - name: main
              image: us-docker.pkg.dev/acme/ml/jax-tpu:0.10.0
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
              - python3 -c 'import jax; print(jax.device_count())'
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

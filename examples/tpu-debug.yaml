apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: heron-hang-repro
spec:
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
    replicas: 2
    template:
      metadata:
        annotations:
          alpha.jobset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool
      spec:
        parallelism: 4
        completions: 4
        activeDeadlineSeconds: 5400
        backoffLimit: 0
        completionMode: Indexed
        template:
          spec:
            restartPolicy: Never
            nodeSelector:
              cloud.google.com/gke-spot: "true"
              cloud.google.com/gke-tpu-accelerator: tpu-v6e-slice
              cloud.google.com/gke-tpu-topology: 4x4
            serviceAccountName: trainer
            terminationGracePeriodSeconds: 300
            tolerations:
            - key: google.com/tpu
              operator: Exists
              effect: NoSchedule
            - key: cloud.google.com/gke-spot
              operator: Equal
              value: "true"
              effect: NoSchedule
            initContainers:
            - name: stack-traces
              image: busybox:1.37
              restartPolicy: Always
              command:
              - sh
              - -c
              - |
                follow() {
                  for file in /tmp/debugging/*; do
                    case " $followed " in *" $file "*) continue; esac
                    [ -f "$file" ] || continue
                    tail -n +1 -f "$file" &
                    followed="$followed $file"
                  done
                }
                trap 'follow; sleep 2; exit 0' TERM
                while :; do follow; sleep 1 & wait $!; done
              volumeMounts:
              - name: stack-traces
                mountPath: /tmp/debugging
            - name: xla-dump
              image: gcr.io/google.com/cloudsdktool/google-cloud-cli:573.0.0-stable
              restartPolicy: Always
              command:
              - sh
              - -c
              - |
                upload() { gcloud storage rsync --recursive /tmp/xla_dump "$XLA_DUMP_URL/$POD_NAME"; }
                trap 'upload; exit' TERM
                while :; do sleep 60 & wait $!; upload; done
              env:
              - name: XLA_DUMP_URL
                value: gs://acme-debug/heron-hang-repro/hlo
              - name: POD_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.name
              volumeMounts:
              - name: xla-dump
                mountPath: /tmp/xla_dump
            containers:
            - name: jax-tpu
              image: us-docker.pkg.dev/acme/ml/heron-debug:2026-12-01
              imagePullPolicy: Always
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
              - python3 -m heron.train --steps=200 --local_checkpoint_dir=/local-ckpt
              - bash
              env:
              - name: PWC_SLICES
                value: "2"
              - name: PWC_HOSTS
                value: "8"
              - name: PWC_CHIPS
                value: "32"
              - name: TPU_STDERR_LOG_LEVEL
                value: "0"
              - name: TPU_MIN_LOG_LEVEL
                value: "0"
              - name: TF_CPP_MIN_LOG_LEVEL
                value: "0"
              - name: TPU_VMODULE
                value: real_program_continuator=1
              - name: XLA_FLAGS
                value: --xla_dump_to=/tmp/xla_dump
              - name: UPLOAD_DATA_TO_TENSORBOARD
                value: "True"
              - name: TENSORBOARD_PROJECT
                value: acme-ml
              - name: TENSORBOARD_REGION
                value: us-east5
              - name: TENSORBOARD_NAME
                value: acme-tensorboard
              - name: EXPERIMENT_NAME
                value: heron-hang-repro
              resources:
                requests:
                  google.com/tpu: "4"
                limits:
                  google.com/tpu: "4"
              securityContext:
                capabilities:
                  add:
                  - SYS_PTRACE
              volumeMounts:
              - name: stack-traces
                mountPath: /tmp/debugging
              - name: xla-dump
                mountPath: /tmp/xla_dump
              - name: local-ckpt
                mountPath: /local-ckpt
              - name: dshm
                mountPath: /dev/shm
            volumes:
            - name: stack-traces
              emptyDir: {}
            - name: xla-dump
              emptyDir: {}
            - name: local-ckpt
              csi:
                driver: phase1-checkpoint.csi.storage.gke.io
            - name: dshm
              emptyDir:
                medium: Memory

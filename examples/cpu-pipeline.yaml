apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: crawl-prep
spec:
  network:
    enableDNSHostnames: true
    publishNotReadyAddresses: true
  successPolicy:
    operator: All
    targetReplicatedJobs:
    - tokenize
  failurePolicy:
    maxRestarts: 2
    rules:
    - name: timeout
      action: FailJobSet
      onJobFailureReasons:
      - DeadlineExceeded
  replicatedJobs:
  - name: download
    replicas: 1
    template:
      spec:
        parallelism: 1
        completions: 1
        activeDeadlineSeconds: 21600
        backoffLimit: 0
        completionMode: Indexed
        template:
          spec:
            restartPolicy: Never
            initContainers:
            - name: make-dirs
              image: busybox:1.37
              command:
              - sh
              - -c
              - |
                { "$0" -e -c "$@" <&3 3<&- & } 3<&0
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
              - sh
              - mkdir -p /scratch/raw /scratch/tokens
              - sh
              volumeMounts:
              - name: scratch
                mountPath: /scratch
            containers:
            - name: main
              image: us-docker.pkg.dev/acme/data/prep:4.0.2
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
              - prep download --to=/scratch/raw
              - bash
              env:
              - name: PWC_SLICES
                value: "1"
              - name: PWC_HOSTS
                value: "18"
              - name: PWC_CHIPS
                value: "0"
              - name: JOBSET_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.labels['jobset.sigs.k8s.io/jobset-name']
              - name: PWC_ADDR_DOWNLOAD
                value: $(JOBSET_NAME)-download-0-0.$(JOBSET_NAME)
              - name: PWC_ADDR_INDEX
                value: $(JOBSET_NAME)-index-0-0.$(JOBSET_NAME)
              - name: PWC_ADDR_TOKENIZE
                value: $(JOBSET_NAME)-tokenize-0-0.$(JOBSET_NAME)
              - name: NNODES
                value: "1"
              - name: NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: MASTER_ADDR
                value: $(JOBSET_NAME)-download-0-0.$(JOBSET_NAME)
              - name: MASTER_PORT
                value: "29500"
              - name: JAX_COORDINATOR_PORT
                value: "6002"
              - name: JAX_COORDINATOR_ADDRESS
                value: $(MASTER_ADDR):$(JAX_COORDINATOR_PORT)
              - name: JAX_PROCESS_COUNT
                value: $(NNODES)
              - name: JAX_PROCESS_ID
                value: $(NODE_RANK)
              resources:
                requests:
                  cpu: "4"
                  memory: 8Gi
                limits:
                  cpu: "4"
                  memory: 8Gi
              volumeMounts:
              - name: scratch
                mountPath: /scratch
              - name: creds
                mountPath: /var/run/crawl
                readOnly: true
            volumes:
            - name: scratch
              persistentVolumeClaim:
                claimName: filestore-prep
            - name: creds
              secret:
                secretName: crawl-creds
  - name: index
    replicas: 1
    dependsOn:
    - name: download
      status: Complete
    template:
      spec:
        parallelism: 1
        completions: 1
        activeDeadlineSeconds: 21600
        backoffLimit: 0
        completionMode: Indexed
        template:
          spec:
            restartPolicy: Never
            nodeSelector:
              node.kubernetes.io/instance-type: m1-megamem-96
            containers:
            - name: main
              image: us-docker.pkg.dev/acme/data/prep:4.0.2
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
              - prep index --from=/scratch/raw --port=7000
              - bash
              env:
              - name: PWC_SLICES
                value: "1"
              - name: PWC_HOSTS
                value: "18"
              - name: PWC_CHIPS
                value: "0"
              - name: JOBSET_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.labels['jobset.sigs.k8s.io/jobset-name']
              - name: PWC_ADDR_DOWNLOAD
                value: $(JOBSET_NAME)-download-0-0.$(JOBSET_NAME)
              - name: PWC_ADDR_INDEX
                value: $(JOBSET_NAME)-index-0-0.$(JOBSET_NAME)
              - name: PWC_ADDR_TOKENIZE
                value: $(JOBSET_NAME)-tokenize-0-0.$(JOBSET_NAME)
              - name: NNODES
                value: "1"
              - name: NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: MASTER_ADDR
                value: $(JOBSET_NAME)-index-0-0.$(JOBSET_NAME)
              - name: MASTER_PORT
                value: "29500"
              - name: JAX_COORDINATOR_PORT
                value: "6002"
              - name: JAX_COORDINATOR_ADDRESS
                value: $(MASTER_ADDR):$(JAX_COORDINATOR_PORT)
              - name: JAX_PROCESS_COUNT
                value: $(NNODES)
              - name: JAX_PROCESS_ID
                value: $(NODE_RANK)
              ports:
              - name: index
                containerPort: 7000
              readinessProbe:
                exec:
                  command:
                  - prep
                  - ping
                  - --port=7000
                periodSeconds: 10
              volumeMounts:
              - name: scratch
                mountPath: /scratch
            volumes:
            - name: scratch
              persistentVolumeClaim:
                claimName: filestore-prep
  - name: tokenize
    replicas: 1
    dependsOn:
    - name: download
      status: Complete
    - name: index
      status: Ready
    template:
      spec:
        parallelism: 16
        completions: 16
        activeDeadlineSeconds: 21600
        backoffLimit: 0
        completionMode: Indexed
        template:
          spec:
            restartPolicy: Never
            nodeSelector:
              cloud.google.com/gke-spot: "true"
              node.kubernetes.io/instance-type: n2-standard-32
            tolerations:
            - key: cloud.google.com/gke-spot
              operator: Equal
              value: "true"
              effect: NoSchedule
            containers:
            - name: main
              image: us-docker.pkg.dev/acme/data/prep:4.0.2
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
              - prep tokenize --shard=$NODE_RANK/$NNODES --index=$(PWC_ADDR_INDEX):7000
              - bash
              env:
              - name: PWC_SLICES
                value: "1"
              - name: PWC_HOSTS
                value: "18"
              - name: PWC_CHIPS
                value: "0"
              - name: JOBSET_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.labels['jobset.sigs.k8s.io/jobset-name']
              - name: PWC_ADDR_DOWNLOAD
                value: $(JOBSET_NAME)-download-0-0.$(JOBSET_NAME)
              - name: PWC_ADDR_INDEX
                value: $(JOBSET_NAME)-index-0-0.$(JOBSET_NAME)
              - name: PWC_ADDR_TOKENIZE
                value: $(JOBSET_NAME)-tokenize-0-0.$(JOBSET_NAME)
              - name: NNODES
                value: "16"
              - name: NODE_RANK
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
              - name: MASTER_ADDR
                value: $(JOBSET_NAME)-tokenize-0-0.$(JOBSET_NAME)
              - name: MASTER_PORT
                value: "29500"
              - name: JAX_COORDINATOR_PORT
                value: "6002"
              - name: JAX_COORDINATOR_ADDRESS
                value: $(MASTER_ADDR):$(JAX_COORDINATOR_PORT)
              - name: JAX_PROCESS_COUNT
                value: $(NNODES)
              - name: JAX_PROCESS_ID
                value: $(NODE_RANK)
              - name: PET_NNODES
                value: $(NNODES)
              - name: PET_NODE_RANK
                value: $(NODE_RANK)
              - name: PET_MASTER_ADDR
                value: $(MASTER_ADDR)
              - name: PET_MASTER_PORT
                value: $(MASTER_PORT)
              volumeMounts:
              - name: scratch
                mountPath: /scratch
            volumes:
            - name: scratch
              persistentVolumeClaim:
                claimName: filestore-prep

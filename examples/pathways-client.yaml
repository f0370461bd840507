apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: nightly-eval
  namespace: research
spec:
  network:
    enableDNSHostnames: true
    publishNotReadyAddresses: true
  successPolicy:
    operator: All
    targetReplicatedJobs:
    - pathways-head
  failurePolicy:
    maxRestarts: 0
    restartStrategy: BlockingRecreate
  replicatedJobs:
  - name: pathways-head
    replicas: 1
    template:
      spec:
        parallelism: 1
        completions: 1
        backoffLimit: 0
        completionMode: Indexed
        template:
          metadata:
            labels:
              pwc.dev/role: head
          spec:
            restartPolicy: Never
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                - labelSelector:
                    matchLabels:
                      pwc.dev/role: head
                  namespaceSelector: {}
                  topologyKey: kubernetes.io/hostname
            initContainers:
            - name: pathways-proxy
              image: us-docker.pkg.dev/cloud-tpu-v2-images/cloud-pathways/proxy_server:jax-0.12.0
              imagePullPolicy: Always
              restartPolicy: Always
              args:
              - --server_port=29000
              - --gcs_scratch_location=gs://acme-scratch/shared
              - --resource_manager_address=team-pathways-pathways-head-0-0.team-pathways:29001
              - --virtual_slices=tpuv6e:2x2,tpuv6e:2x2
              env:
              - name: IFRT_PROXY_USE_INSECURE_GRPC_CREDENTIALS
                value: "true"
              ports:
              - containerPort: 29000
              readinessProbe:
                periodSeconds: 1
                tcpSocket:
                  port: 29000
              resources:
                requests:
                  cpu: "16"
                  memory: 100G
                limits:
                  cpu: "16"
                  memory: 100G
            containers:
            - name: main
              image: us-docker.pkg.dev/acme/ml/evals:2026-12-01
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
              - python3 -m evals.run --suite=reasoning
              - bash
              env:
              - name: PWC_SLICES
                value: "2"
              - name: PWC_HOSTS
                value: "2"
              - name: PWC_CHIPS
                value: "8"
              - name: JAX_PLATFORMS
                value: proxy
              - name: JAX_BACKEND_TARGET
                value: grpc://localhost:29000
              - name: IFRT_PROXY_USE_INSECURE_GRPC_CREDENTIALS
                value: "true"
              - name: XCLOUD_ENVIRONMENT
                value: GCP

apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: heron-pretrain
  namespace: research
  labels:
    kueue.x-k8s.io/queue-name: tpu-batch
spec:
  ttlSecondsAfterFinished: 604800
  network:
    enableDNSHostnames: true
    publishNotReadyAddresses: true
  failurePolicy:
    maxRestarts: 50
    rules:
    - name: disruption
      action: RestartJobSetAndIgnoreMaxRestarts
      onJobFailureReasons:
      - PodFailurePolicy
      onJobFailureMessagePatterns:
      - has condition DisruptionTarget
    - name: fatalExitCode
      action: FailJobSet
      onJobFailureReasons:
      - PodFailurePolicy
  replicatedJobs:
  - name: worker
    replicas: 4
    template:
      metadata:
        annotations:
          alpha.jobset.sigs.k8s.io/exclusive-topology: cloud.google.com/gke-nodepool
      spec:
        parallelism: 16
        completions: 16
        backoffLimit: 0
        completionMode: Indexed
        podFailurePolicy:
          rules:
          - action: FailJob
            onPodConditions:
            - status: "True"
              type: DisruptionTarget
          - action: FailJob
            onExitCodes:
              operator: NotIn
              containerName: main
              values:
              - 42
              - 128
              - 129
              - 130
              - 131
              - 132
              - 133
              - 134
              - 135
              - 136
              - 137
              - 138
              - 139
              - 140
              - 141
              - 142
              - 143
              - 144
              - 145
              - 146
              - 147
              - 148
              - 149
              - 150
              - 151
              - 152
              - 153
              - 154
              - 155
              - 156
              - 157
              - 158
              - 159
              - 160
              - 161
              - 162
              - 163
              - 164
              - 165
              - 166
              - 167
              - 168
              - 169
              - 170
              - 171
              - 172
              - 173
              - 174
              - 175
              - 176
              - 177
              - 178
              - 179
              - 180
              - 181
              - 182
              - 183
              - 184
              - 185
              - 186
              - 187
              - 188
              - 189
              - 190
              - 191
              - 192
              - 193
              - 194
              - 195
              - 196
              - 197
              - 198
              - 199
              - 200
              - 201
              - 202
              - 203
              - 204
              - 205
              - 206
              - 207
              - 208
              - 209
              - 210
              - 211
              - 212
              - 213
              - 214
              - 215
              - 216
              - 217
              - 218
              - 219
              - 220
              - 221
              - 222
              - 223
              - 224
              - 225
              - 226
              - 227
              - 228
              - 229
              - 230
              - 231
              - 232
              - 233
              - 234
              - 235
              - 236
              - 237
              - 238
              - 239
              - 240
              - 241
              - 242
              - 243
              - 244
              - 245
              - 246
              - 247
              - 248
              - 249
              - 250
              - 251
              - 252
              - 253
              - 254
              - 255
        template:
          metadata:
            annotations:
              gke-gcsfuse/cpu-limit: "0"
              gke-gcsfuse/ephemeral-storage-limit: "0"
              gke-gcsfuse/memory-limit: "0"
              gke-gcsfuse/volumes: "true"
          spec:
            restartPolicy: Never
            affinity:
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
              cloud.google.com/gke-tpu-accelerator: tpu-v5p-slice
              cloud.google.com/gke-tpu-topology: 4x4x4
              cloud.google.com/reservation-name: acme-v5p
            priorityClassName: high
            serviceAccountName: trainer
            terminationGracePeriodSeconds: 300
            tolerations:
            - key: google.com/tpu
              operator: Exists
              effect: NoSchedule
            - key: pwc.dev/capacity
              operator: Equal
              value: on-demand
              effect: NoSchedule
            initContainers:
            - name: log-shipper
              image: fluent/fluent-bit:3.2
              restartPolicy: Always
              args:
              - -i
              - tail
              - -p
              - path=/logs/*.log
              - -o
              - stackdriver
              resources:
                requests:
                  cpu: 200m
                  memory: 128Mi
                limits:
                  cpu: 200m
                  memory: 512Mi
              volumeMounts:
              - name: logs
                mountPath: /logs
            - name: metrics
              image: otel/opentelemetry-collector:0.110.0
              restartPolicy: Always
              env:
              - name: POD_IP
                valueFrom:
                  fieldRef:
                    fieldPath: status.podIP
              ports:
              - name: otlp
                containerPort: 4317
              startupProbe:
                failureThreshold: 30
                periodSeconds: 2
                tcpSocket:
                  port: 4317
            containers:
            - name: main
              image: us-docker.pkg.dev/acme/ml/heron:2026-12-01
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
              - |
                cd /app
                echo "started on $(hostname) as pid $$$$"
                python3 -m heron.train --config=/etc/heron/70b.yaml --out=/ckpt/heron-pretrain 2>&1 | tee /logs/train.log
              - bash
              env:
              - name: PWC_SLICES
                value: "4"
              - name: PWC_HOSTS
                value: "64"
              - name: PWC_CHIPS
                value: "256"
              - name: LIBTPU_INIT_ARGS
                value: --xla_tpu_enable_latency_hiding_scheduler=true
              - name: HF_TOKEN
                valueFrom:
                  secretKeyRef:
                    name: hf
                    key: token
              resources:
                requests:
                  google.com/tpu: "4"
                limits:
                  google.com/tpu: "4"
              volumeMounts:
              - name: data
                mountPath: /data
                readOnly: true
              - name: ckpt
                mountPath: /ckpt
                subPath: heron
              - name: config
                mountPath: /etc/heron
              - name: logs
                mountPath: /logs
              - name: dshm
                mountPath: /dev/shm
            volumes:
            - name: data
              csi:
                driver: gcsfuse.csi.storage.gke.io
                readOnly: true
                volumeAttributes:
                  bucketName: acme-datasets
                  mountOptions: implicit-dirs,metadata-cache:ttl-secs:-1,only-dir=web-v3
            - name: ckpt
              persistentVolumeClaim:
                claimName: lustre-checkpoints
            - name: config
              configMap:
                name: heron-config
            - name: logs
              emptyDir:
                sizeLimit: 20Gi
            - name: dshm
              emptyDir:
                medium: Memory

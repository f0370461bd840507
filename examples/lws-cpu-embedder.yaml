apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata:
  name: embedder
spec:
  startupPolicy: LeaderReady
  leaderWorkerTemplate:
    restartPolicy: None
    size: 3
    leaderTemplate:
      spec:
        containers:
        - name: main
          image: us-docker.pkg.dev/acme/ml/embedder:5.2.1
          args:
          - route
          - --port=8080
          env:
          - name: PWC_SLICES
            value: "1"
          - name: PWC_HOSTS
            value: "3"
          - name: PWC_CHIPS
            value: "0"
          - name: NNODES
            value: "3"
          - name: NODE_RANK
            valueFrom:
              fieldRef:
                fieldPath: metadata.labels['leaderworkerset.sigs.k8s.io/worker-index']
          - name: MASTER_ADDR
            value: $(LWS_LEADER_ADDRESS)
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
          ports:
          - containerPort: 8080
          readinessProbe:
            httpGet:
              path: /live
              port: 8080
            periodSeconds: 5
          resources:
            requests:
              cpu: "8"
              memory: 16Gi
            limits:
              cpu: "8"
              memory: 16Gi
    workerTemplate:
      spec:
        containers:
        - name: main
          image: us-docker.pkg.dev/acme/ml/embedder:5.2.1
          args:
          - shard
          - --leader=$(LWS_LEADER_ADDRESS)
          env:
          - name: PWC_SLICES
            value: "1"
          - name: PWC_HOSTS
            value: "3"
          - name: PWC_CHIPS
            value: "0"
          - name: NNODES
            value: "3"
          - name: NODE_RANK
            valueFrom:
              fieldRef:
                fieldPath: metadata.labels['leaderworkerset.sigs.k8s.io/worker-index']
          - name: MASTER_ADDR
            value: $(LWS_LEADER_ADDRESS)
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
          resources:
            requests:
              cpu: "8"
              memory: 16Gi
            limits:
              cpu: "8"
              memory: 16Gi
---
apiVersion: v1
kind: Service
metadata:
  name: embedder-serve
spec:
  ports:
  - name: serve
    port: 8080
    targetPort: 8080
  selector:
    leaderworkerset.sigs.k8s.io/name: embedder
    leaderworkerset.sigs.k8s.io/worker-index: "0"
  type: LoadBalancer
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: embedder
spec:
  maxReplicas: 6
  metrics:
  - resource:
      name: cpu
      target:
        averageUtilization: 60
        type: Utilization
    type: Resource
  minReplicas: 1
  scaleTargetRef:
    apiVersion: leaderworkerset.x-k8s.io/v1
    kind: LeaderWorkerSet
    name: embedder

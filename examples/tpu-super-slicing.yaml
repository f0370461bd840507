apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: condor-super
  namespace: research
  labels:
    kueue.x-k8s.io/queue-name: cubes
spec:
  network:
    enableDNSHostnames: true
    publishNotReadyAddresses: true
  failurePolicy:
    maxRestarts: 20
  replicatedJobs:
  - name: worker
    replicas: 2
    template:
      spec:
        parallelism: 48
        completions: 48
        backoffLimit: 0
        completionMode: Indexed
        template:
          metadata:
            annotations:
              cloud.google.com/gke-tpu-slice-topology: 4x4x12
          spec:
            restartPolicy: Never
            nodeSelector:
              cloud.google.com/gke-tpu-accelerator: tpu7x
            priorityClassName: medium
            tolerations:
            - key: google.com/tpu
              operator: Exists
              effect: NoSchedule
            - key: pwc.dev/capacity
              operator: Equal
              value: on-demand
              effect: NoSchedule
            containers:
            - name: main-1
              image: us-docker.pkg.dev/acme/ml/condor:2026-12-01
              command:
              - python3
              - -m
              - condor.train
              args:
              - --chips=$(PWC_CHIPS)
              - --hosts=$(PWC_HOSTS)
              env:
              - name: PWC_SLICES
                value: "2"
              - name: PWC_HOSTS
                value: "96"
              - name: PWC_CHIPS
                value: "384"
              resources:
                requests:
                  google.com/tpu: "2"
                limits:
                  google.com/tpu: "2"
              volumeMounts:
              - name: dshm
                mountPath: /dev/shm
            - name: main-2
              image: us-docker.pkg.dev/acme/ml/condor:2026-12-01
              command:
              - python3
              - -m
              - condor.train
              args:
              - --chips=$(PWC_CHIPS)
              - --hosts=$(PWC_HOSTS)
              env:
              - name: PWC_SLICES
                value: "2"
              - name: PWC_HOSTS
                value: "96"
              - name: PWC_CHIPS
                value: "384"
              resources:
                requests:
                  google.com/tpu: "2"
                limits:
                  google.com/tpu: "2"
              volumeMounts:
              - name: dshm
                mountPath: /dev/shm
            volumes:
            - name: dshm
              emptyDir:
                medium: Memory

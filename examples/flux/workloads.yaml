# Flux runs no plugins, so commit what `pwc build specs -o rendered/` writes.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: workloads
  namespace: flux-system
spec:
  url: https://git.example.com/acme/workloads.git
  ref: {branch: main}
  interval: 1m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: workloads
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: workloads}
  path: ./rendered
  targetNamespace: research
  interval: 10m
  prune: true

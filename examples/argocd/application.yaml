apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: workloads
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/workloads.git
    targetRevision: main
    path: specs
    plugin:
      name: pwc
      env:
      - {name: PWC_TARGET, value: jobset} # leave out for each spec's own target
  destination:
    server: https://kubernetes.default.svc
    namespace: research
  syncPolicy:
    syncOptions:
    # A client-side apply is refused once Kueue has admitted a JobSet.
    - ServerSideApply=true

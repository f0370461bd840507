apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
generators:
- pwc.yaml
configurations:
- references.yaml
configMapGenerator:
- name: settings
  literals:
  - model=Qwen/Qwen3-0.6B

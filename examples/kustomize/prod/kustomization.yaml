# kustomize build --enable-alpha-plugins --enable-exec prod
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
namespace: prod
namePrefix: prod-
images:
- name: us-docker.pkg.dev/acme/ml/tuner
  newTag: "1.1"

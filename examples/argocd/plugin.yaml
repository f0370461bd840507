# Argo CD reads this file from the sidecar; it is not an object to apply.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: pwc
spec:
  discover:
    fileName: "./*.pwc.toml"
  generate:
    # An Application's variable PWC_TARGET arrives with a prefix.
    command: [sh, -c, 'exec pwc build . ${ARGOCD_ENV_PWC_TARGET:+"--target=$ARGOCD_ENV_PWC_TARGET"}']

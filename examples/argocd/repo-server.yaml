# Adds the plugin to Argo CD's repo server, as a sidecar.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: argocd-repo-server
spec:
  template:
    spec:
      containers:
      - name: pwc
        image: registry.example.com/pwc:0.2.0 # your own build of packaging/Dockerfile
        command: [/var/run/argocd/argocd-cmp-server]
        securityContext:
          runAsNonRoot: true
          runAsUser: 999
        volumeMounts:
        - {name: var-files, mountPath: /var/run/argocd}
        - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
        - {name: pwc-plugin, mountPath: /home/argocd/cmp-server/config/plugin.yaml, subPath: plugin.yaml}
        - {name: pwc-tmp, mountPath: /tmp}
      volumes:
      - name: pwc-plugin
        configMap: {name: pwc-plugin}
      - name: pwc-tmp
        emptyDir: {}

# Values for the argo-cd Helm chart.
repoServer:
  extraContainers:
    - name: unclobber
      # Put the full name here: that of the published image, or of your own build.
      image: unclobber-argocd:v0.1.0
      command: [/var/run/argocd/argocd-cmp-server]
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
        - {name: var-files, mountPath: /var/run/argocd}
        - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
        - {name: unclobber-tmp, mountPath: /tmp}
  volumes:
    - {name: unclobber-tmp, emptyDir: {}}

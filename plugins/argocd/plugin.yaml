apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: unclobber
# No `discover`: an app that lost its config would fall back to Argo CD's own Helm support, and
# be deployed unfiltered. Each Application names the plugin.
spec:
  generate:
    command: [unclobber, argocd, generate]
  parameters:
    dynamic:
      command: [unclobber, argocd, parameters]

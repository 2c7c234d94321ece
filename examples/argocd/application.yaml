apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
spec:
  project: default
  destination: {name: in-cluster, namespace: shop}
  source:
    repoURL: https://git.example.com/platform/unclobber.git
    path: examples/shop
    plugin:
      name: unclobber
      parameters:
        - name: value-files
          array: [values.yaml]
        - name: strict
          string: "true"

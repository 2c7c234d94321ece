# A CRD of which no resource exists leaves the render.
# file: 1
# reader: refuses
# appliers: helm helm-server-side
apiVersion: v1
kind: ConfigMap
metadata: {name: flags}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.$NS.example.test}
spec:
  group: $NS.example.test
  scope: Namespaced
  names: {kind: Route, plural: routes}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: flags}

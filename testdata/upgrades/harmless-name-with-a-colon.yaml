# RBAC names may hold a colon, and a chart may ship a last-applied annotation of its own.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "system:app reader"
  annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}
rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
# ==== upgrade to ====
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "system:app reader"
  annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}
rules: [{apiGroups: [""], resources: [secrets], verbs: [get, list]}]

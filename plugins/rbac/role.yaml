# All that unclobber reads from a cluster. Bind it with a ClusterRoleBinding, or with a RoleBinding
# in each namespace if the input has no cluster-scoped objects and names no storage class.
#
# Add `get` on each custom kind that you deploy. Under `replace`, `server-side` and
# `helm-server-side`, and for `keep`, add `get` on every kind concerned.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unclobber-reader
rules:
  - apiGroups: [""]
    resources: [namespaces, services, configmaps, secrets, pods, replicationcontrollers, podtemplates]
    verbs: [get]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets]
    verbs: [get]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [get]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [rolebindings, clusterrolebindings]
    verbs: [get]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get]
  - apiGroups: [minio.min.io, psmdb.percona.com, operator.knative.dev]
    resources: [tenants, perconaservermongodbs, knativeservings, knativeeventings]
    verbs: [get]
---
# For a Helm applier. Bind it with a RoleBinding in the release's namespace only: it shows every
# Secret there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: unclobber-helm-releases
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list]

# A Namespace that Helm is told to keep.
# appliers: helm helm-server-side
# meanwhile: k annotate namespace $NS-x helm.sh/resource-policy=keep
# holds: alive namespace/$NS-x
# harms: none
apiVersion: v1
kind: Namespace
metadata:
  name: $NS-x
  labels: {release: v1}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: filler}

# A Namespace that leaves the render.
# appliers: kubectl server-side replace helm helm-server-side
# holds: alive namespace/$NS-x
# harms: helm helm-server-side
# finds: pruned-state
# refuses: helm helm-server-side
apiVersion: v1
kind: Namespace
metadata:
  name: $NS-x
  labels: {release: v1}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: filler}

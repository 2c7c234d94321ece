# A Namespace that drops its whole label map.
# appliers: kubectl helm helm-server-side
# meanwhile: k label namespace $NS-x mesh=enabled
# holds: [ "$(k get namespace/$NS-x -o jsonpath='{.metadata.labels.mesh}')" = enabled ]
# harms: kubectl
# finds: lost-metadata
# refuses: none
apiVersion: v1
kind: Namespace
metadata:
  name: $NS-x
  labels: {release: v1}
# ==== upgrade to ====
apiVersion: v1
kind: Namespace
metadata: {name: $NS-x}

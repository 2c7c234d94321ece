# Namespace keys from kubectl label.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k label namespace $NS-x mesh=enabled
# meanwhile: k annotate namespace $NS-x owner=us
# holds: [ "$(k get namespace/$NS-x -o jsonpath='{.metadata.labels.mesh}')" = enabled ]
# holds: [ "$(k get namespace/$NS-x -o jsonpath='{.metadata.annotations.owner}')" = us ]
# harms: replace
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
metadata:
  name: $NS-x
  labels: {release: v2}

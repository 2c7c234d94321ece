# Namespace keys from the user's server-side apply.
# appliers: server-side replace helm helm-server-side
# meanwhile: k apply --server-side --validate=false -f - <<< $'---\n'"{apiVersion: v1, kind: Namespace, metadata: {name: $NS-x, labels: {mesh: enabled}, annotations: {owner: us}}}"
# holds: [ "$(k get namespace/$NS-x -o jsonpath='{.metadata.labels.mesh}')" = enabled ]
# holds: [ "$(k get namespace/$NS-x -o jsonpath='{.metadata.annotations.owner}')" = us ]
# harms: server-side replace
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

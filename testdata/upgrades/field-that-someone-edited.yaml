# A field that someone edited.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k patch configmap c -p '{"data":{"key":"edited"}}'
# harms: server-side helm-server-side
# finds: field-conflict
# refuses: server-side helm-server-side
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {key: a}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {key: b}

# A field that someone set to the same.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k patch configmap c -p '{"data":{"key":"b"}}'
# harms: none
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {key: a}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {key: b}

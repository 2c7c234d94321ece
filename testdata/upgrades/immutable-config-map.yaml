# An immutable ConfigMap.
# appliers: kubectl server-side replace helm helm-server-side
# harms: kubectl server-side replace helm helm-server-side
# finds: immutable-field
# refuses: kubectl server-side replace helm helm-server-side
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {key: a}
immutable: true
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {key: b}
immutable: true

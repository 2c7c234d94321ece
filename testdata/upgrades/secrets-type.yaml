# A Secret's type.
# appliers: kubectl server-side replace helm helm-server-side
# harms: kubectl server-side replace helm helm-server-side
# finds: immutable-field
# refuses: kubectl server-side replace helm helm-server-side
apiVersion: v1
kind: Secret
metadata: {name: s}
stringData: {a: hush}
# ==== upgrade to ====
apiVersion: v1
kind: Secret
metadata: {name: s}
stringData: {a: hush}
type: example.test/other

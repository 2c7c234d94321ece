# An immutable secret.
# appliers: kubectl server-side replace helm helm-server-side
# harms: kubectl server-side replace helm helm-server-side
# finds: immutable-field
# refuses: kubectl server-side replace helm helm-server-side
# snapshot: unreadable
apiVersion: v1
kind: Secret
metadata: {name: s}
stringData: {a: hush}
immutable: true
# ==== upgrade to ====
apiVersion: v1
kind: Secret
metadata: {name: s}
stringData: {a: hush2}
immutable: true

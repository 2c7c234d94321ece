# A Secret's default type spelt out.
# appliers: kubectl server-side replace helm helm-server-side
# harms: none
apiVersion: v1
kind: Secret
metadata: {name: s}
data: {a: aHVzaA==}
# ==== upgrade to ====
apiVersion: v1
kind: Secret
metadata: {name: s}
data: {a: aHVzaDI=}
type: Opaque

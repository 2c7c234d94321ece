# A cluster IP.
# appliers: kubectl server-side replace helm helm-server-side
# harms: kubectl server-side replace helm helm-server-side
# finds: immutable-field
# refuses: kubectl server-side replace helm helm-server-side
apiVersion: v1
kind: Service
metadata: {name: db}
spec:
  ports:
    - {port: 80}
# ==== upgrade to ====
apiVersion: v1
kind: Service
metadata: {name: db}
spec:
  ports:
    - {port: 80}
  clusterIP: None

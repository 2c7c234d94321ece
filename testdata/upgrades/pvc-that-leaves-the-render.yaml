# A PVC that leaves the render.
# appliers: kubectl server-side replace helm helm-server-side
# holds: alive pvc/data-db-0
# harms: helm helm-server-side
# finds: pruned-state
# refuses: helm helm-server-side
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
  storageClassName: slow
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: filler}

# A PVC's class that the manifest drops.
# appliers: kubectl server-side replace helm helm-server-side
# harms: kubectl server-side replace helm helm-server-side
# finds: bound-claim
# refuses: none
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
  storageClassName: slow
# ==== upgrade to ====
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}

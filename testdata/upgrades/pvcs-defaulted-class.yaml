# A PVC's defaulted class.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k patch pvc data-db-0 --field-manager defaulter -p '{"spec":{"storageClassName":"slow"}}'
# harms: replace
# finds: bound-claim
# refuses: none
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
# ==== upgrade to ====
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}

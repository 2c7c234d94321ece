# A class that the same input creates.
# appliers: kubectl server-side replace helm helm-server-side
# holds: [ "$(k get storageclass/$NS -o jsonpath='{.metadata.name}')" = $NS ]
# harms: none
apiVersion: v1
kind: ConfigMap
metadata: {name: filler}
# ==== upgrade to ====
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: $NS}
provisioner: example.test/disk
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
  storageClassName: $NS

# A class that does not exist.
# appliers: kubectl server-side replace helm helm-server-side
# holds: [ "$(k get storageclass/$NS -o jsonpath='{.metadata.name}')" = $NS ]
# harms: kubectl server-side replace helm helm-server-side
# finds: unknown-class
# refuses: kubectl server-side replace helm helm-server-side
apiVersion: v1
kind: ConfigMap
metadata: {name: filler}
# ==== upgrade to ====
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
  storageClassName: $NS

# A leftover PVC.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k create --validate=false -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0}, spec: {storageClassName: slow, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
# holds: [ "$(k get pvc/data-db-0 -o jsonpath='{.spec.storageClassName}')" = fast ]
# harms: kubectl server-side replace helm helm-server-side
# finds: leftover-claim
# refuses: kubectl server-side replace helm helm-server-side
apiVersion: v1
kind: ConfigMap
metadata: {name: filler}
# ==== upgrade to ====
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db, tier: a}
    spec:
      containers:
        - {name: main, image: db}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
        storageClassName: fast

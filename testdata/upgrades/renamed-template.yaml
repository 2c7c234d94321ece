# A renamed template.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k wait --for create pvc/data-db-0 --timeout 3m
# holds: [ "$(k get statefulset/db -o jsonpath='{.spec.minReadySeconds}')" = 5 ]
# harms: kubectl server-side replace helm helm-server-side
# finds: claim-template
# refuses: kubectl server-side replace helm helm-server-side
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
          requests: {storage: 2Gi}
        storageClassName: slow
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
  minReadySeconds: 5
  volumeClaimTemplates:
    - metadata: {name: rows}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
        storageClassName: slow

# A template spelt another way.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k wait --for create pvc/data-db-0 --timeout 3m
# holds: [ "$(k get statefulset/db -o jsonpath='{.spec.minReadySeconds}')" = 5 ]
# harms: none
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
    - metadata:
        name: data
        labels: {}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1024Mi}
        storageClassName: null
        volumeMode: Filesystem

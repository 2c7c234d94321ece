# A chart drops its bundled database: the StatefulSet and its password go, and the claim stays behind with no user and no password.
# finds: orphaned-claim
# appliers: helm helm-server-side
# meanwhile: for i in $(seq 40); do alive pvc/data-db-0 && break; sleep 0.5; done
# holds: alive statefulset/db || alive secret/db
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: not-a-real-password}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: main, image: example.test/db:1, envFrom: [{secretRef: {name: db}}], volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {storageClassName: slow, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: example.test/app:1, envFrom: [{secretRef: {name: db}}]}]
# ==== upgrade to ====
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: example.test/app:2}]

# A patch release of a chart takes PostgreSQL from 16 to 17 on the same volume, whose files 17 cannot open. No pod runs here, so the image stands for the crash.
# finds: data-version
# meanwhile: k wait --for=create pvc/data-pg-0 --timeout=60s
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS-disk}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: slow, persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: $NS, name: data-pg-0}, csi: {driver: example.test, volumeHandle: $NS}}}"
# meanwhile: k wait --for=jsonpath='{.status.phase}'=Bound pvc/data-pg-0 --timeout=60s
# holds: k get statefulset/pg -o jsonpath='{.spec.template.spec.containers[0].image}' | grep -q ':16\.'
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: pg}
spec:
  serviceName: pg
  selector: {matchLabels: {app: pg}}
  template:
    metadata: {labels: {app: pg}}
    spec:
      containers:
        - name: main
          image: example.test/bitnami/postgresql:16.3.0
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}
# ==== upgrade to ====
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: pg}
spec:
  serviceName: pg
  selector: {matchLabels: {app: pg}}
  template:
    metadata: {labels: {app: pg}}
    spec:
      containers:
        - name: main
          image: example.test/bitnami/postgresql:17.1.0
          volumeMounts: [{name: data, mountPath: /var/lib/postgresql}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}

# A broker keeps its queues in /srv/broker/queues. Its claim moves from /srv/broker to that folder, so the old queues lie one level too deep and it starts empty.
# finds: moved-mount
# meanwhile: k wait --for=create pvc/data-broker-0 --timeout=60s
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS-disk}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: slow, persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: $NS, name: data-broker-0}, csi: {driver: example.test, volumeHandle: $NS}}}"
# meanwhile: k wait --for=jsonpath='{.status.phase}'=Bound pvc/data-broker-0 --timeout=60s
# holds: k get statefulset/broker -o jsonpath='{.spec.template.spec.containers[0].volumeMounts[0].mountPath}:{.spec.template.spec.containers[0].volumeMounts[0].subPath}' | grep -qxE '/srv/broker:|/srv/broker/queues:queues'
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: broker}
spec:
  serviceName: broker
  selector: {matchLabels: {app: broker}}
  template:
    metadata: {labels: {app: broker}}
    spec:
      containers:
        - name: main
          image: example.test/broker:3.8
          volumeMounts: [{name: data, mountPath: /srv/broker}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}
# ==== upgrade to ====
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: broker}
spec:
  serviceName: broker
  selector: {matchLabels: {app: broker}}
  template:
    metadata: {labels: {app: broker}}
    spec:
      containers:
        - name: main
          image: example.test/broker:3.9
          volumeMounts: [{name: data, mountPath: /srv/broker/queues}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}

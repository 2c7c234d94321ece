# A database stops mounting the claim that was made for it by hand, and gets an emptyDir in its place. It starts empty.
# finds: orphaned-claim
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: catalog-disk}, spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}}"
# meanwhile: k wait --for=create pvc/catalog-disk --timeout=60s
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS-disk}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: slow, persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: $NS, name: catalog-disk}, csi: {driver: example.test, volumeHandle: $NS}}}"
# meanwhile: k wait --for=jsonpath='{.status.phase}'=Bound pvc/catalog-disk --timeout=60s
# holds: k get statefulset/catalog -o jsonpath='{.spec.template.spec.volumes[?(@.name=="store")].persistentVolumeClaim.claimName}' | grep -qx catalog-disk
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: catalog}
spec:
  serviceName: catalog
  selector: {matchLabels: {app: catalog}}
  template:
    metadata: {labels: {app: catalog}}
    spec:
      containers: [{name: main, image: example.test/catalog-db:1, volumeMounts: [{name: store, mountPath: /var/lib/db}]}]
      volumes: [{name: store, persistentVolumeClaim: {claimName: catalog-disk}}]
# ==== upgrade to ====
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: catalog}
spec:
  serviceName: catalog
  selector: {matchLabels: {app: catalog}}
  template:
    metadata: {labels: {app: catalog}}
    spec:
      containers: [{name: main, image: example.test/catalog-db:2, volumeMounts: [{name: store, mountPath: /var/lib/db}]}]
      volumes: [{name: store, emptyDir: {}}]

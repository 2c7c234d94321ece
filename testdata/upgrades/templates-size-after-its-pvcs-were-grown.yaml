# A template's size after its PVCs were grown.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k wait --for create pvc/data-db-0 --timeout 3m
# meanwhile: k create --validate=false -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS}, spec: {storageClassName: slow, claimRef: {namespace: $NS, name: data-db-0}, capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}"
# meanwhile: k patch pvc data-db-0 --field-manager binder -p '{"spec":{"volumeName":"'$NS'"}}'
# meanwhile: k wait pvc/data-db-0 --for 'jsonpath={.status.phase}=Bound' --timeout 120s
# meanwhile: k patch pvc data-db-0 -p '{"spec":{"resources":{"requests":{"storage":"3Gi"}}}}'
# holds: [ "$(k get statefulset/db -o jsonpath='{.spec.minReadySeconds}')" = 5 ]
# harms: kubectl server-side replace helm helm-server-side
# finds: claim-template
# refuses: none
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
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 3Gi}
        storageClassName: slow

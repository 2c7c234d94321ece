# A PVC's class.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k create --validate=false -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NS}, spec: {storageClassName: slow, claimRef: {namespace: $NS, name: data-db-0}, capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}"
# meanwhile: k patch pvc data-db-0 --field-manager binder -p '{"spec":{"volumeName":"'$NS'"}}'
# meanwhile: k wait pvc/data-db-0 --for 'jsonpath={.status.phase}=Bound' --timeout 120s
# holds: [ "$(k get pvc/data-db-0 -o jsonpath='{.spec.volumeName}')" = $NS ]
# harms: kubectl server-side replace helm helm-server-side
# finds: bound-claim
# refuses: none
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
  storageClassName: slow
# ==== upgrade to ====
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data-db-0}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 2Gi}
  storageClassName: fast

# A Percona cluster is renamed. Nothing shows it as the owner of its PVC, which no cluster uses afterwards.
# appliers: helm helm-server-side
# crds: psmdb.percona.com_perconaservermongodbs
# finds: pruned-state
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: mongod-data-db-rs0-0, }, spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}}"
# holds: alive psmdb/db
apiVersion: psmdb.percona.com/v1
kind: PerconaServerMongoDB
metadata: {name: db}
spec:
  image: example.test/db:1
  replsets: [{name: rs0, size: 1, volumeSpec: {persistentVolumeClaim: {resources: {requests: {storage: 1Gi}}}}}]
# ==== upgrade to ====
apiVersion: psmdb.percona.com/v1
kind: PerconaServerMongoDB
metadata: {name: app-db}
spec:
  image: example.test/db:1
  replsets: [{name: rs0, size: 1, volumeSpec: {persistentVolumeClaim: {resources: {requests: {storage: 1Gi}}}}}]

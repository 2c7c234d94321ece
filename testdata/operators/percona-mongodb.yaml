apiVersion: psmdb.percona.com/v1
kind: PerconaServerMongoDB
metadata:
  name: ledger
  namespace: orchard
spec:
  image: percona/percona-server-mongodb:8.0
  replsets:
    - name: rs0
      size: 3
      volumeSpec:
        persistentVolumeClaim:
          storageClassName: custom
          resources: {requests: {storage: 3Gi}}
    - name: scratch
      size: 1
      volumeSpec:
        emptyDir: {}
  sharding:
    enabled: true
    mongos: {size: 1}
    configsvrReplSet:
      size: 3
      volumeSpec:
        persistentVolumeClaim:
          resources: {requests: {storage: 1Gi}}
  backup:
    enabled: true
    image: percona/percona-backup-mongodb:2.12
    storages:
      cold:
        type: s3
        s3: {bucket: ledger, storageClass: GLACIER}

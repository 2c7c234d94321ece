# Model-labelled from the schemas' descriptions. Each item is a glob on `GROUP/KIND PATH`. Every other
# class field counts as that of a volume.

lookalikes:
  # The tier of an object store.
  - "*.s3.[sS]torage[C_]*"
  - "*.gcs.storage[C_]*"
  - "*.azure.storageClass"
  - "dbaas.percona.com/databasecluster spec.backup.storages.*.storageProvider.storageClass"
  - "objectbucket.io/*"
  - "s3.*"
  - "storage.cnrm.cloud.google.com/storagebucket *"
  # A default for the volumes of other resources.
  - "instancetype.kubevirt.io/*"
  - "kubevirt.io/kubevirt *"
  # A volume that exists, or that must stay with the driver of one.
  - "postgres-operator.crunchydata.com/postgrescluster spec.dataSource.pgbackrest.repo.*"
  - "ps.percona.com/perconaservermysqlrestore spec.backupSource.storage.volumeSpec.*"
  - "serving.kserve.io/localmodelnodegroup *"
  - "velero.io/dataupload *"
  - "volsync.backube/replicationsource spec.r*.storageClassName"

# There is no volume unless the resource names a class, so the test names one.
askedForByTheClass:
  - "ais.nvidia.com/aistore spec.stateStorageClass"
  - "repo-manager.pulpproject.org/pulp *"
  - "*.testkube.io/*"

# What else a resource needs to ask for the volume.
switches:
  pingcap.com/tidbcluster spec.pdms[].storageClassName: {pdms: [{storageVolumes: [{name: a}]}]}
  pingcap.com/tidbcluster spec.ticdc.storageClassName: {ticdc: {storageVolumes: [{name: a}]}}
  pingcap.com/tidbcluster spec.tidb.storageClassName: {tidb: {storageVolumes: [{name: a}]}}
  pingcap.com/tidbcluster spec.tiproxy.storageClassName: {tiproxy: {storageVolumes: [{name: a}]}}
  pingcap.com/tidbmonitor spec.storageClassName: {persistent: true}
  cluster.redpanda.com/redpanda spec.clusterSpec.storage.tiered.persistentVolume.storageClass:
    {clusterSpec: {storage: {tiered: {mountType: persistentVolume}}}}

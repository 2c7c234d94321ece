# Redpanda
# The chart makes the data volume unless it is switched off.
- group: cluster.redpanda.com
  kind: Redpanda
  source: the CRD alone
  claims:
    - class: spec.clusterSpec.storage.persistentVolume.storageClass
      size: spec.clusterSpec.storage.persistentVolume.size
      name: datadir
      create: true
      unless: [spec.clusterSpec.storage.persistentVolume.enabled=false]
    - class: spec.clusterSpec.storage.tiered.persistentVolume.storageClass
      size: spec.clusterSpec.storage.tiered.persistentVolume.size
      name: tiered-storage-dir
      when: [spec.clusterSpec.storage.tiered.mountType=persistentVolume]

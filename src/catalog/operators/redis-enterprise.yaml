# Redis Enterprise
- group: app.redislabs.com
  kind: RedisEnterpriseCluster
  source: the CRD alone
  claims:
    - class: spec.persistentSpec.storageClassName
      size: spec.persistentSpec.volumeSize
      name: persistent
      resizes: [spec.persistentSpec.enablePersistentVolumeResize]
      unless: [spec.persistentSpec.enabled=false]
    - class: spec.redisOnFlashSpec.storageClassName
      size: spec.redisOnFlashSpec.flashDiskSize
      name: flash
      when: [spec.redisOnFlashSpec.enabled]

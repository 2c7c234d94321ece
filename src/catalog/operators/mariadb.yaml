# MariaDB Operator
- group: k8s.mariadb.com
  kind: MariaDB
  source: commit 8970edf83 of 2026-07-21
  deletesClaims:
    - {each: spec, replicas: spec.replicas, deletesIf: [spec.storage.pvcRetentionPolicy.whenScaled=Delete]}
  claims:
    # With a size, the operator writes a template of its own over the given one.
    - class: spec.storage.storageClassName
      alias: spec.storage.volumeClaimTemplate.storageClassName
      size: spec.storage.size
      name: storage
      pvcs: ["storage-{metadata.name}-{#spec.replicas|1}"]
      resizes: true
      when: [spec.storage.size]
      unless: [spec.storage.ephemeral]
    - class: spec.storage.volumeClaimTemplate.storageClassName
      alias: spec.storage.storageClassName
      name: storage
      pvcs: ["storage-{metadata.name}-{#spec.replicas|1}"]
      resizes: true
      unless: [spec.storage.size, spec.storage.ephemeral]
    - class: spec.galera.config.volumeClaimTemplate.storageClassName
      name: galera
      pvcs: ["galera-{metadata.name}-{#spec.replicas|1}"]
      create: true
      defaults: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 100Mi}}}
      when: [spec.galera.enabled]
      unless: [spec.galera.config.reuseStorageVolume]

# Percona Server for MongoDB
- group: psmdb.percona.com
  kind: PerconaServerMongoDB
  # A persistentVolumeClaim overrides emptyDir and hostPath, so none is ever created.
  claims:
    - class: spec.replsets[].volumeSpec.persistentVolumeClaim.storageClassName
      name: mongod-data
      pvcs: ["mongod-data-{metadata.name}-{spec.replsets[].name}-{#spec.replsets[].size}"]
    - class: spec.replsets[].nonvoting.volumeSpec.persistentVolumeClaim.storageClassName
      name: mongod-data
      pvcs: ["mongod-data-{metadata.name}-{spec.replsets[].name}-nv-{#spec.replsets[].nonvoting.size}"]
    - class: spec.replsets[].hidden.volumeSpec.persistentVolumeClaim.storageClassName
      name: mongod-data
      pvcs: ["mongod-data-{metadata.name}-{spec.replsets[].name}-hidden-{#spec.replsets[].hidden.size}"]
    - class: spec.sharding.configsvrReplSet.volumeSpec.persistentVolumeClaim.storageClassName
      name: mongod-data
      pvcs: ["mongod-data-{metadata.name}-cfg-{#spec.sharding.configsvrReplSet.size}"]
    - class: spec.replsets[].sidecarPVCs[].spec.storageClassName
      pvcs: ["{spec.replsets[].sidecarPVCs[].metadata.name}-{metadata.name}-{spec.replsets[].name}-{#spec.replsets[].size}"]
  resizes: [spec.enableVolumeExpansion, spec.storageScaling.enableVolumeScaling]
  # An object-store tier.
  notClaims: [spec.backup.storages.*.s3.storageClass]
  services:
    - names:
        - "{metadata.name}-{spec.replsets[].name}"
        - "{metadata.name}-{spec.replsets[].name}-{#spec.replsets[].size}"
      labels: spec.replsets[].expose.labels
      annotations: spec.replsets[].expose.annotations
    - names:
        - "{metadata.name}-cfg"
        - "{metadata.name}-cfg-{#spec.sharding.configsvrReplSet.size}"
      labels: spec.sharding.configsvrReplSet.expose.labels
      annotations: spec.sharding.configsvrReplSet.expose.annotations
      when: [spec.sharding.enabled, spec.sharding.configsvrReplSet]
    - names: ["{metadata.name}-mongos"]
      labels: spec.sharding.mongos.expose.labels
      annotations: spec.sharding.mongos.expose.annotations
      when: [spec.sharding.enabled, spec.sharding.mongos]

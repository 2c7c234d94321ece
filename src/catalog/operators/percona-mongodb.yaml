# Percona Server for MongoDB
- group: psmdb.percona.com
  kind: PerconaServerMongoDB
  source: commit b15af5003 of 2026-07-02
  secrets: [spec.secrets.users, spec.secrets.encryptionKey, spec.secrets.ssl, spec.secrets.ldapSecret, spec.backup.storages.*.s3.credentialsSecret]
  deletesClaims:
    - each: spec.replsets[]
      replicas: spec.replsets[].size
      finalizers: &finalizers [percona.com/delete-psmdb-pvc, delete-psmdb-pvc]
    - each: spec.sharding.configsvrReplSet
      replicas: spec.sharding.configsvrReplSet.size
      when: [spec.sharding.enabled]
      finalizers: *finalizers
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
      resizes: false
  resizes: [spec.storageScaling.enableVolumeScaling, {when: spec.enableVolumeExpansion, unless: spec.storageScaling}]
  # An object-store tier.
  notClaims: [spec.backup.storages.*.s3.storageClass]
  ignoreLists:
    labels: spec.ignoreLabels
    annotations: spec.ignoreAnnotations
    own: [app.kubernetes.io/*, percona.com/*]
    except: ["{metadata.name}-{spec.replsets[].name}", "{metadata.name}-cfg"]
    # The annotations for external-dns are then the operator's own, and must not be frozen.
    unless: ["spec.replsets[].expose.externalDNS", spec.sharding.mongos.expose.externalDNS]
  # The schema rejects a replica set's expose block that lacks `enabled`, so none is created.
  services:
    - names:
        - "{metadata.name}-{spec.replsets[].name}"
        - "{metadata.name}-{spec.replsets[].name}-{#spec.replsets[].size}"
      labels: spec.replsets[].expose.labels
      annotations: spec.replsets[].expose.annotations
      when: ["spec.replsets[].expose"]
    - names:
        - "{metadata.name}-cfg"
        - "{metadata.name}-cfg-{#spec.sharding.configsvrReplSet.size}"
      labels: spec.sharding.configsvrReplSet.expose.labels
      annotations: spec.sharding.configsvrReplSet.expose.annotations
      when: [spec.sharding.enabled, spec.sharding.configsvrReplSet.expose]
    - names: ["{metadata.name}-mongos"]
      labels: spec.sharding.mongos.expose.labels
      annotations: spec.sharding.mongos.expose.annotations
      when: [spec.sharding.enabled, spec.sharding.mongos]
      unless: [spec.sharding.mongos.expose.servicePerPod]
    - names: ["{metadata.name}-mongos-{#spec.sharding.mongos.size}"]
      labels: spec.sharding.mongos.expose.labels
      annotations: spec.sharding.mongos.expose.annotations
      when: [spec.sharding.enabled, spec.sharding.mongos.expose.servicePerPod]
  # A replica set's own env is left out: it also reaches members that its annotations do not.
  pods:
    - env: ["spec.replsets[].sidecars[].env"]
      annotations: spec.replsets[].annotations
    - env: ["spec.replsets[].arbiter.sidecars[].env"]
      annotations: spec.replsets[].arbiter.annotations
      when: ["spec.replsets[].arbiter.enabled"]
    - env: ["spec.replsets[].nonvoting.sidecars[].env"]
      annotations: spec.replsets[].nonvoting.annotations
      when: ["spec.replsets[].nonvoting.enabled"]
    - env: ["spec.replsets[].hidden.sidecars[].env"]
      annotations: spec.replsets[].hidden.annotations
      when: ["spec.replsets[].hidden.enabled"]
    - env: ["spec.sharding.configsvrReplSet.sidecars[].env"]
      annotations: spec.sharding.configsvrReplSet.annotations
      when: [spec.sharding.enabled, spec.sharding.configsvrReplSet]
    - env: [spec.sharding.mongos.env, "spec.sharding.mongos.sidecars[].env"]
      annotations: spec.sharding.mongos.annotations
      when: [spec.sharding.enabled, spec.sharding.mongos]
- group: psmdb.percona.com
  kind: PerconaServerMongoDBRestore
  source: commit b15af5003 of 2026-07-02
  # An object-store tier.
  notClaims: [spec.backupSource.s3.storageClass]

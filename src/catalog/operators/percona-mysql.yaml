# Percona Server for MySQL
- group: ps.percona.com
  kind: PerconaServerMySQL
  source: commit 9adfefaac of 2026-08-21
  keepsClaims: true
  secrets: [spec.secretsName, spec.sslSecretName, spec.mysql.vaultSecretName]
  claims:
    - class: spec.mysql.volumeSpec.persistentVolumeClaim.storageClassName
      name: datadir
      pvcs: ["datadir-{metadata.name}-mysql-{#spec.mysql.size}"]
      resizes: [spec.storageScaling.enableVolumeScaling, {when: spec.enableVolumeExpansion, unless: spec.storageScaling}]
  temporary: [spec.backup.storages]
  # Object-store tiers.
  notClaims: [spec.backup.storages.*.azure.storageClass, spec.backup.storages.*.gcs.storageClass]
  ignoreLists:
    labels: spec.ignoreLabels
    annotations: spec.ignoreAnnotations
    own: [app.kubernetes.io/*, percona.com/*]
    except: ["{metadata.name}-mysql-primary"]
  services:
    - names: ["{metadata.name}-mysql-primary"]
      labels: spec.mysql.exposePrimary.labels
      annotations: spec.mysql.exposePrimary.annotations
      when: [spec.mysql.exposePrimary.enabled]
    - names: ["{metadata.name}-mysql-{#spec.mysql.size}"]
      labels: spec.mysql.expose.labels
      annotations: spec.mysql.expose.annotations
      when: [spec.mysql.expose.enabled]
    - names: ["{metadata.name}-haproxy"]
      labels: spec.proxy.haproxy.expose.labels
      annotations: spec.proxy.haproxy.expose.annotations
      when: [spec.proxy.haproxy.enabled]
    - names: ["{metadata.name}-router"]
      labels: spec.proxy.router.expose.labels
      annotations: spec.proxy.router.expose.annotations
      when: [spec.proxy.router.enabled]
    - names: ["{metadata.name}-orc-{#spec.orchestrator.size}"]
      labels: spec.orchestrator.expose.labels
      annotations: spec.orchestrator.expose.annotations
      when: [spec.orchestrator.enabled, spec.mysql.clusterType=async]
  # Left out: spec.mysql.env, whose values the operator reads, and the orchestrator, whose
  # annotations do not reach its pods.
  pods:
    - env: ["spec.mysql.sidecars[].env"]
      annotations: spec.mysql.annotations
      when: [spec.mysql]
    - env: [spec.proxy.haproxy.env]
      annotations: spec.proxy.haproxy.annotations
      when: [spec.proxy.haproxy.enabled]
    - env: [spec.proxy.router.env]
      annotations: spec.proxy.router.annotations
      when: [spec.proxy.router.enabled]
- group: ps.percona.com
  kind: PerconaServerMySQLRestore
  source: commit 9adfefaac of 2026-08-21
  # These describe a backup that exists.
  notClaims:
    - spec.backupSource.storage.azure.storageClass
    - spec.backupSource.storage.gcs.storageClass
    - spec.backupSource.storage.volumeSpec.persistentVolumeClaim.storageClassName

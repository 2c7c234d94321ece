# Percona XtraDB Cluster
- group: pxc.percona.com
  kind: PerconaXtraDBCluster
  source: commit b3b0b10a7 of 2026-03-24
  # spec.storageScaling is not in that commit. It comes from the CRD of a later release.
  secrets: [spec.secretsName, spec.sslSecretName, spec.vaultSecretName, spec.backup.storages.*.s3.credentialsSecret]
  deletesClaims:
    - {each: spec.proxysql, when: [spec.proxysql.enabled], finalizers: [percona.com/delete-proxysql-pvc, delete-proxysql-pvc]}
  claims:
    - class: spec.pxc.volumeSpec.persistentVolumeClaim.storageClassName
      name: datadir
      pvcs: ["datadir-{metadata.name}-pxc-{#spec.pxc.size}"]
      resizes: [spec.storageScaling.enableVolumeScaling, {when: spec.enableVolumeExpansion, unless: spec.storageScaling}]
    - class: spec.proxysql.volumeSpec.persistentVolumeClaim.storageClassName
      name: proxydata
      pvcs: ["proxydata-{metadata.name}-proxysql-{#spec.proxysql.size}"]
  # Each backup gets a claim of its own.
  temporary: [spec.backup.storages]
  # An object-store tier.
  notClaims: [spec.backup.storages.*.azure.storageClass]
  ignoreLists:
    labels: spec.ignoreLabels
    annotations: spec.ignoreAnnotations
    own: [app.kubernetes.io/*, percona.com/*]
    except: ["{metadata.name}-pxc-unready"]
  services:
    - names: ["{metadata.name}-pxc", "{metadata.name}-pxc-unready"]
      labels: spec.pxc.expose.labels
      annotations: spec.pxc.expose.annotations
      when: [spec.pxc]
      unless: [spec.pxc.expose.enabled]
    - names:
        - "{metadata.name}-pxc"
        - "{metadata.name}-pxc-unready"
        - "{metadata.name}-pxc-{#spec.pxc.size}"
      labels: spec.pxc.expose.labels
      annotations: spec.pxc.expose.annotations
      when: [spec.pxc.expose.enabled]
    - names: ["{metadata.name}-haproxy"]
      labels: spec.haproxy.exposePrimary.labels
      annotations: spec.haproxy.exposePrimary.annotations
      when: [spec.haproxy.enabled]
    # This Service is on by default, but creating exposeReplicas would turn it off.
    - names: ["{metadata.name}-haproxy-replicas"]
      labels: spec.haproxy.exposeReplicas.labels
      annotations: spec.haproxy.exposeReplicas.annotations
      when: [spec.haproxy.enabled, spec.haproxy.exposeReplicas.enabled]
    - names: ["{metadata.name}-proxysql"]
      labels: spec.proxysql.expose.labels
      annotations: spec.proxysql.expose.annotations
      when: [spec.proxysql.enabled]
  pods:
    - env: ["spec.pxc.sidecars[].env"]
      annotations: spec.pxc.annotations
      when: [spec.pxc]
    - env: ["spec.haproxy.sidecars[].env"]
      annotations: spec.haproxy.annotations
      when: [spec.haproxy.enabled]
    - env: ["spec.proxysql.sidecars[].env"]
      annotations: spec.proxysql.annotations
      when: [spec.proxysql.enabled]
- group: pxc.percona.com
  kind: PerconaXtraDBClusterRestore
  source: commit b3b0b10a7 of 2026-03-24
  # These describe a backup that exists.
  notClaims:
    - spec.backupSource.azure.storageClass
    - spec.backupSource.pvc.storageClassName
    - spec.pitr.backupSource.azure.storageClass
    - spec.pitr.backupSource.pvc.storageClassName

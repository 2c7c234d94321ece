# Percona Operator for PostgreSQL
- group: pgv2.percona.com
  kind: PerconaPGCluster
  source: commit adafb34ff of 2026-08-21
  deletesClaims:
    - {each: "spec.instances[]", replicas: "spec.instances[].replicas"}
    - {each: "spec.backups.pgbackrest.repos[]", when: ["spec.backups.pgbackrest.repos[].volume"]}
  secrets: [spec.pmm.secret]
  # It describes the repository to restore from.
  notClaims: [spec.dataSource.pgbackrest.repo.volume.volumeClaimSpec.storageClassName]
  resizes: true
  services:
    - names: ["{metadata.name}-ha"]
      labels: spec.expose.labels
      annotations: spec.expose.annotations
    - names: ["{metadata.name}-replicas"]
      labels: spec.exposeReplicas.labels
      annotations: spec.exposeReplicas.annotations
    - names: ["{metadata.name}-pgbouncer"]
      labels: spec.proxy.pgBouncer.expose.labels
      annotations: spec.proxy.pgBouncer.expose.annotations
      when: [spec.proxy.pgBouncer]
  pods:
    - env:
        - spec.instances[].env
        - spec.instances[].initContainers[].env
        - spec.instances[].sidecars[].env
      annotations: spec.instances[].metadata.annotations
    - env: [spec.proxy.pgBouncer.env, "spec.proxy.pgBouncer.sidecars[].env"]
      annotations: spec.proxy.pgBouncer.metadata.annotations
      when: [spec.proxy.pgBouncer]
    - env: ["spec.backups.pgbackrest.repoHost.sidecars[].env"]
      annotations: spec.backups.pgbackrest.metadata.annotations
      when: [spec.backups.pgbackrest.repoHost]
# The operator writes this kind itself, from a PerconaPGCluster.
- group: upstream.pgv2.percona.com
  kind: PostgresCluster
  source: commit adafb34ff of 2026-08-21
  deletesClaims:
    - {each: "spec.instances[]", replicas: "spec.instances[].replicas"}
    - {each: "spec.backups.pgbackrest.repos[]", when: ["spec.backups.pgbackrest.repos[].volume"]}
  # It describes the repository to restore from.
  notClaims: [spec.dataSource.pgbackrest.repo.volume.volumeClaimSpec.storageClassName]
  resizes: true

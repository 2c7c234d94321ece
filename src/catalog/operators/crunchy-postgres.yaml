# Crunchy Postgres
- group: postgres-operator.crunchydata.com
  kind: PostgresCluster
  source: commit 0fbac3062 of 2026-08-20
  deletesClaims:
    - {each: "spec.instances[]", replicas: "spec.instances[].replicas"}
    - {each: "spec.backups.pgbackrest.repos[]", when: ["spec.backups.pgbackrest.repos[].volume"]}
  # It describes the repository to restore from.
  notClaims: [spec.dataSource.pgbackrest.repo.volume.volumeClaimSpec.storageClassName]
  temporary: ["spec.instances[].volumes.temp"]
  resizes: true
  services:
    - names: ["{metadata.name}-ha"]
      labels: spec.service.metadata.labels
      annotations: spec.service.metadata.annotations
    - names: ["{metadata.name}-replicas"]
      labels: spec.replicaService.metadata.labels
      annotations: spec.replicaService.metadata.annotations
    - names: ["{metadata.name}-pgbouncer"]
      labels: spec.proxy.pgBouncer.service.metadata.labels
      annotations: spec.proxy.pgBouncer.service.metadata.annotations
      when: [spec.proxy.pgBouncer]
    - names: ["{metadata.name}-pgadmin"]
      labels: spec.userInterface.pgAdmin.service.metadata.labels
      annotations: spec.userInterface.pgAdmin.service.metadata.annotations
      when: [spec.userInterface.pgAdmin]
  pods:
    - env: ["spec.instances[].containers[].env"]
      annotations: spec.instances[].metadata.annotations
    - env: ["spec.proxy.pgBouncer.containers[].env"]
      annotations: spec.proxy.pgBouncer.metadata.annotations
      when: [spec.proxy.pgBouncer]
- group: postgres-operator.crunchydata.com
  kind: PGAdmin
  source: commit 0fbac3062 of 2026-08-20
  resizes: true
# The cluster runs at Crunchy Data, and not in Kubernetes.
- group: postgres-operator.crunchydata.com
  kind: CrunchyBridgeCluster
  source: the CRD alone
  notClaims: [spec.storage]

# K8ssandra
- group: k8ssandra.io
  kind: K8ssandraCluster
  source: commit 9e3d1b51d of 2026-07-09
  deletesClaims: [{each: "spec.cassandra.datacenters[].metadata"}]
  claims:
    - class: spec.medusa.storageProperties.podStorage.storageClassName
      size: spec.medusa.storageProperties.podStorage.size
  # The real names differ where clusterName is not a DNS label, since the operator cleans it up.
  services:
    - names: ["{spec.cassandra.clusterName}-{spec.cassandra.datacenters[].metadata.name}-service"]
      labels: spec.cassandra.datacenters[].metadata.services.dcService.labels
      annotations: spec.cassandra.datacenters[].metadata.services.dcService.annotations
      when: [spec.cassandra.clusterName]
    - names: ["{metadata.name}-{spec.cassandra.datacenters[].metadata.name}-service"]
      labels: spec.cassandra.datacenters[].metadata.services.dcService.labels
      annotations: spec.cassandra.datacenters[].metadata.services.dcService.annotations
      unless: [spec.cassandra.clusterName]

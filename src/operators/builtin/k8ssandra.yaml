# K8ssandra
- group: k8ssandra.io
  kind: K8ssandraCluster
  claims:
    - class: spec.reaper.storageConfig.storageClassName
      when: [spec.reaper.storageType=local]
  # The schema still has this block, but the operator makes nothing from it.
  notClaims: [spec.medusa.storageProperties.podStorage]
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

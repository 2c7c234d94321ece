# cass-operator
# Volumes grow only under an annotation, which a condition cannot name.
- group: cassandra.datastax.com
  kind: CassandraDatacenter
  # The real names differ where clusterName is not a DNS label, since the operator cleans it up.
  # The seed Service is left out: the datacenters of a cluster share it.
  services:
    - names: ["{spec.clusterName}-{metadata.name}-service"]
      labels: spec.additionalServiceConfig.dcService.additionalLabels
      annotations: spec.additionalServiceConfig.dcService.additionalAnnotations
    - names: ["{spec.clusterName}-{metadata.name}-all-pods-service"]
      labels: spec.additionalServiceConfig.allpodsService.additionalLabels
      annotations: spec.additionalServiceConfig.allpodsService.additionalAnnotations

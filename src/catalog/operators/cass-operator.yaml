# cass-operator
- group: cassandra.datastax.com
  kind: CassandraDatacenter
  source: commit d56972905 of 2026-08-21
  deletesClaims: [{each: spec, replicas: spec.size, keepsTheData: true}]
  secrets: [spec.superuserSecretName, spec.configSecret, "spec.users[].secretName"]
  resizes: ["/metadata/annotations/cassandra.datastax.com~1allow-storage-changes=true"]
  # The real names differ where clusterName is not a DNS label, since the operator cleans it up.
  # The seed Service is left out: the datacenters of a cluster share it.
  services:
    - names: ["{spec.clusterName}-{metadata.name}-service"]
      labels: spec.additionalServiceConfig.dcService.additionalLabels
      annotations: spec.additionalServiceConfig.dcService.additionalAnnotations
    - names: ["{spec.clusterName}-{metadata.name}-all-pods-service"]
      labels: spec.additionalServiceConfig.allpodsService.additionalLabels
      annotations: spec.additionalServiceConfig.allpodsService.additionalAnnotations

# OpenSearch Operator
# A pool with no `persistence` gets a claim too. Only the newer group has a class for the bootstrap pod.
- group: opensearch.org
  kind: OpenSearchCluster
  source: commit ef6502ab2 of 2026-07-22
  keepsClaims: true
  claims:
    - class: spec.nodePools[].persistence.pvc.storageClass
      size: spec.nodePools[].diskSize
      defaultSize: 30Gi
      name: data
      pvcs: ["data-{metadata.name}-{spec.nodePools[].component}-{#spec.nodePools[].replicas}"]
      resizes: true
      create: true
      defaults: {accessModes: [ReadWriteOnce]}
      unless: ["spec.nodePools[].persistence.emptyDir", "spec.nodePools[].persistence.hostPath"]
    - class: spec.bootstrap.storageClass
      name: bootstrap
      create: true
  temporary: [spec.bootstrap]
- group: opensearch.opster.io
  kind: OpenSearchCluster
  source: commit ef6502ab2 of 2026-07-22
  keepsClaims: true
  claims:
    - class: spec.nodePools[].persistence.pvc.storageClass
      size: spec.nodePools[].diskSize
      defaultSize: 30Gi
      name: data
      pvcs: ["data-{metadata.name}-{spec.nodePools[].component}-{#spec.nodePools[].replicas}"]
      resizes: true
      create: true
      defaults: {accessModes: [ReadWriteOnce]}
      unless: ["spec.nodePools[].persistence.emptyDir", "spec.nodePools[].persistence.hostPath"]

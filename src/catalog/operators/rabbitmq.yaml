# RabbitMQ Cluster Operator
- group: rabbitmq.com
  kind: RabbitmqCluster
  source: commit 06cda8e8e of 2026-08-06
  secrets: [spec.tls.secretName, spec.tls.caSecretName]
  # Even a cluster with no spec gets a 10Gi claim.
  claims:
    - class: spec.persistence.storageClassName
      size: spec.persistence.storage
      defaultSize: 10Gi
      resizes: true
      create: true
      name: persistence
      pvcs: ["persistence-{metadata.name}-server-{#spec.replicas|1}"]
      unless: [spec.persistence.storage=0]
    - class: spec.override.statefulSet.spec.volumeClaimTemplates[].spec.storageClassName
      pvcs:
        - "{spec.override.statefulSet.spec.volumeClaimTemplates[].metadata.name}-{metadata.name}-server-{#spec.replicas|1}"
      resizes: ["spec.override.statefulSet.spec.volumeClaimTemplates[].metadata.name=persistence"]
  # No field reaches Service {name}-nodes.
  services:
    - names: ["{metadata.name}"]
      labels: spec.service.labels
      annotations: spec.service.annotations

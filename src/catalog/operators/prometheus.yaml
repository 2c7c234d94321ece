# Prometheus Operator
# emptyDir and ephemeral win over volumeClaimTemplate. The operator never grows a volume, and no
# field reaches its Services.
- group: monitoring.coreos.com
  kind: Prometheus
  source: commit 6adcebc50 of 2026-08-08
  secrets: ["spec.secrets[]"]
  claims:
    - class: spec.storage.volumeClaimTemplate.spec.storageClassName
      pvcs:
        - "{spec.storage.volumeClaimTemplate.metadata.name|prometheus-{metadata.name}-db}-prometheus-{metadata.name}-{#spec.replicas|1}"
        - "{spec.storage.volumeClaimTemplate.metadata.name|prometheus-{metadata.name}-db}-prometheus-{metadata.name}-shard-{#spec.shards|1}-{#spec.replicas|1}"
      unless: [spec.storage.emptyDir, spec.storage.ephemeral]
  pods:
    - env: ["spec.initContainers[].env", "spec.containers[].env"]
      annotations: spec.podMetadata.annotations
- group: monitoring.coreos.com
  kind: PrometheusAgent
  source: commit 6adcebc50 of 2026-08-08
  claims:
    - class: spec.storage.volumeClaimTemplate.spec.storageClassName
      pvcs:
        - "{spec.storage.volumeClaimTemplate.metadata.name|prom-agent-{metadata.name}-db}-prom-agent-{metadata.name}-{#spec.replicas|1}"
        - "{spec.storage.volumeClaimTemplate.metadata.name|prom-agent-{metadata.name}-db}-prom-agent-{metadata.name}-shard-{#spec.shards|1}-{#spec.replicas|1}"
      unless: [spec.storage.emptyDir, spec.storage.ephemeral]
  pods:
    - env: ["spec.initContainers[].env", "spec.containers[].env"]
      annotations: spec.podMetadata.annotations
- group: monitoring.coreos.com
  kind: Alertmanager
  source: commit 6adcebc50 of 2026-08-08
  secrets: [spec.configSecret, "spec.secrets[]"]
  claims:
    - class: spec.storage.volumeClaimTemplate.spec.storageClassName
      pvcs:
        - "{spec.storage.volumeClaimTemplate.metadata.name|alertmanager-{metadata.name}-db}-alertmanager-{metadata.name}-{#spec.replicas|1}"
      unless: [spec.storage.emptyDir, spec.storage.ephemeral]
  pods:
    - env: ["spec.initContainers[].env", "spec.containers[].env"]
      annotations: spec.podMetadata.annotations
- group: monitoring.coreos.com
  kind: ThanosRuler
  source: commit 6adcebc50 of 2026-08-08
  claims:
    - class: spec.storage.volumeClaimTemplate.spec.storageClassName
      pvcs:
        - "{spec.storage.volumeClaimTemplate.metadata.name|thanos-ruler-{metadata.name}-data}-thanos-ruler-{metadata.name}-{#spec.replicas|1}"
      unless: [spec.storage.emptyDir, spec.storage.ephemeral]
  pods:
    - env: ["spec.initContainers[].env", "spec.containers[].env"]
      annotations: spec.podMetadata.annotations

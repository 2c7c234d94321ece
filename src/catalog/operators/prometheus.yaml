# Prometheus Operator
# emptyDir and ephemeral win over volumeClaimTemplate. The operator never grows a volume, and no
# field reaches its Services.
- group: monitoring.coreos.com
  kind: Prometheus
  claims:
    - class: spec.storage.volumeClaimTemplate.spec.storageClassName
      pvcs:
        - "{spec.storage.volumeClaimTemplate.metadata.name}-prometheus-{metadata.name}-{#spec.replicas|1}"
      unless: [spec.storage.emptyDir, spec.storage.ephemeral]
  pods:
    - env: ["spec.initContainers[].env", "spec.containers[].env"]
      annotations: spec.podMetadata.annotations
- group: monitoring.coreos.com
  kind: PrometheusAgent
  claims:
    - class: spec.storage.volumeClaimTemplate.spec.storageClassName
      pvcs:
        - "{spec.storage.volumeClaimTemplate.metadata.name}-prom-agent-{metadata.name}-{#spec.replicas|1}"
      unless: [spec.storage.emptyDir, spec.storage.ephemeral]
  pods:
    - env: ["spec.initContainers[].env", "spec.containers[].env"]
      annotations: spec.podMetadata.annotations
- group: monitoring.coreos.com
  kind: Alertmanager
  claims:
    - class: spec.storage.volumeClaimTemplate.spec.storageClassName
      pvcs:
        - "{spec.storage.volumeClaimTemplate.metadata.name}-alertmanager-{metadata.name}-{#spec.replicas|1}"
      unless: [spec.storage.emptyDir, spec.storage.ephemeral]
  pods:
    - env: ["spec.initContainers[].env", "spec.containers[].env"]
      annotations: spec.podMetadata.annotations
- group: monitoring.coreos.com
  kind: ThanosRuler
  claims:
    - class: spec.storage.volumeClaimTemplate.spec.storageClassName
      pvcs:
        - "{spec.storage.volumeClaimTemplate.metadata.name}-thanos-ruler-{metadata.name}-{#spec.replicas|1}"
      unless: [spec.storage.emptyDir, spec.storage.ephemeral]
  pods:
    - env: ["spec.initContainers[].env", "spec.containers[].env"]
      annotations: spec.podMetadata.annotations

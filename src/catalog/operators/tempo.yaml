# Tempo Operator
- group: tempo.grafana.com
  kind: TempoStack
  source: commit 049c8f240 of 2026-08-19
  claims:
    - class: spec.storageClassName
      size: spec.storageSize
      defaultSize: 10Gi
      name: data
      pvcs: ["data-tempo-{metadata.name}-ingester-{#spec.template.ingester.replicas|1}"]
- group: tempo.grafana.com
  kind: TempoMonolithic
  source: commit 049c8f240 of 2026-08-19
  # With an object store, the claim holds the write-ahead log.
  claims:
    - class: spec.storage.traces.storageClassName
      size: spec.storage.traces.size
      defaultSize: 10Gi
      name: tempo-storage
      pvcs: ["tempo-storage-tempo-{metadata.name}-0"]
      when: [spec.storage.traces.backend]
      unless: [spec.storage.traces.backend=memory]

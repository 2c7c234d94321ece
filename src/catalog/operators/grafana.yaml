# Grafana Operator
- group: grafana.integreatly.org
  kind: Grafana
  source: commit 60d3ebd2b of 2026-08-20
  claims:
    - class: spec.persistentVolumeClaim.spec.storageClassName
      pvcs: ["{metadata.name}-pvc"]
  resizes: true
  services:
    - names: ["{metadata.name}-service"]
      labels: spec.service.metadata.labels
      annotations: spec.service.metadata.annotations

# Grafana Operator
- group: grafana.integreatly.org
  kind: Grafana
  claims:
    - class: spec.persistentVolumeClaim.spec.storageClassName
      pvcs: ["{metadata.name}-pvc"]
  resizes: true
  services:
    - names: ["{metadata.name}-service"]
      labels: spec.service.metadata.labels
      annotations: spec.service.metadata.annotations

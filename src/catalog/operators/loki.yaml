# Loki Operator
- group: loki.grafana.com
  kind: LokiStack
  # One class serves every component. spec.size names a preset, not an amount.
  claims:
    - class: spec.storageClassName

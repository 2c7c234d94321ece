# Loki Operator
- group: loki.grafana.com
  kind: LokiStack
  source: commit 65e30f848 of 2026-08-22
  # One class serves every component. spec.size names a preset, not an amount.
  claims:
    - class: spec.storageClassName

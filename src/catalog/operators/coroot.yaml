# Coroot
- group: coroot.com
  kind: Coroot
  source: the CRD alone
  claims:
    - class: spec.storage.className
      size: spec.storage.size
      name: coroot
    - class: spec.prometheus.storage.className
      size: spec.prometheus.storage.size
      name: prometheus
    - class: spec.clickhouse.storage.className
      size: spec.clickhouse.storage.size
      name: clickhouse
    - class: spec.clickhouse.keeper.storage.className
      size: spec.clickhouse.keeper.storage.size
      name: keeper

# Valkey Operator
- group: valkey.io
  kind: ValkeyCluster
  source: the CRD alone
  claims:
    - class: spec.persistence.storageClassName
      size: spec.persistence.size
      name: data
- group: valkey.io
  kind: ValkeyNode
  source: the CRD alone
  claims:
    - class: spec.persistence.storageClassName
      size: spec.persistence.size
      name: data

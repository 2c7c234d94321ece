# Jaeger
- group: jaegertracing.io
  kind: Jaeger
  source: the CRD alone
  claims:
    - class: spec.storage.elasticsearch.storage.storageClassName
      size: spec.storage.elasticsearch.storage.size
      name: elasticsearch
      when: [spec.storage.elasticsearch.storage.size]

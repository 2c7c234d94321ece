# OpenShift Logging
- group: logging.openshift.io
  kind: ClusterLogging
  source: the CRD alone
  claims:
    - class: spec.logStore.elasticsearch.storage.storageClassName
      size: spec.logStore.elasticsearch.storage.size
      name: elasticsearch
      when: [spec.logStore.elasticsearch.storage.size]

# Confluent for Kubernetes
- group: platform.confluent.io
  kind: Kafka
  source: the CRD alone
  resizes: true
  claims:
    - class: spec.storageClass.name
      size: spec.dataVolumeCapacity
      name: data
      create: true
      when: [spec.dataVolumeCapacity]
- group: platform.confluent.io
  kind: KRaftController
  source: the CRD alone
  resizes: true
  claims:
    - class: spec.storageClass.name
      size: spec.dataVolumeCapacity
      name: data
      create: true
      when: [spec.dataVolumeCapacity]
- group: platform.confluent.io
  kind: Zookeeper
  source: the CRD alone
  resizes: true
  claims:
    - class: spec.storageClass.name
      size: spec.dataVolumeCapacity
      name: data
      create: true
      when: [spec.dataVolumeCapacity]
- group: platform.confluent.io
  kind: KsqlDB
  source: the CRD alone
  resizes: true
  claims:
    - class: spec.storageClass.name
      size: spec.dataVolumeCapacity
      name: data
      create: true
      when: [spec.dataVolumeCapacity]
- group: platform.confluent.io
  kind: ControlCenter
  source: the CRD alone
  resizes: true
  claims:
    - class: spec.storageClass.name
      size: spec.dataVolumeCapacity
      name: data
      create: true
      when: [spec.dataVolumeCapacity]
    - class: spec.services.prometheus.pvc.storageClass.name
      size: spec.services.prometheus.pvc.dataVolumeCapacity
      name: prometheus
      create: true
      when: [spec.services.prometheus.pvc.dataVolumeCapacity]

# Strimzi
- group: kafka.strimzi.io
  kind: KafkaNodePool
  source: commit 8541da1e3 of 2026-08-22
  deletesClaims:
    - {each: spec, replicas: spec.replicas, deletesIf: [spec.storage.deleteClaim]}
    - {each: "spec.storage.volumes[]", replicas: spec.replicas, deletesIf: ["spec.storage.volumes[].deleteClaim"]}
  claims:
    - class: spec.storage.class
      size: spec.storage.size
      name: data
      when: [spec.storage.type=persistent-claim]
    - class: spec.storage.volumes[].class
      size: spec.storage.volumes[].size
      name: "data-{spec.storage.volumes[].id}"
      when: ["spec.storage.volumes[].type=persistent-claim"]
  resizes: true
  # A pool's template.pod replaces the Kafka's, affinity and all, so it is never created.
  pods:
    - env: [spec.template.initContainer.env, spec.template.kafkaContainer.env]
      annotations: spec.template.pod.metadata.annotations
      when: [spec.template.pod]
- group: kafka.strimzi.io
  kind: Kafka
  source: commit 8541da1e3 of 2026-08-22
  # The Services of external listeners are left out: their names depend on the listener.
  services:
    - names: ["{metadata.name}-kafka-bootstrap"]
      labels: spec.kafka.template.bootstrapService.metadata.labels
      annotations: spec.kafka.template.bootstrapService.metadata.annotations
      when: [spec.kafka]
    - names: ["{metadata.name}-kafka-brokers"]
      labels: spec.kafka.template.brokersService.metadata.labels
      annotations: spec.kafka.template.brokersService.metadata.annotations
      when: [spec.kafka]
    - names: ["{metadata.name}-cruise-control"]
      labels: spec.cruiseControl.template.apiService.metadata.labels
      annotations: spec.cruiseControl.template.apiService.metadata.annotations
      when: [spec.cruiseControl]
  # The brokers are left out: a pool with its own template.pod would not roll.
  pods:
    - env:
        - spec.entityOperator.template.topicOperatorContainer.env
        - spec.entityOperator.template.userOperatorContainer.env
      annotations: spec.entityOperator.template.pod.metadata.annotations
      when: [spec.entityOperator]
    - env: [spec.cruiseControl.template.cruiseControlContainer.env]
      annotations: spec.cruiseControl.template.pod.metadata.annotations
      when: [spec.cruiseControl]
    - env: [spec.kafkaExporter.template.container.env]
      annotations: spec.kafkaExporter.template.pod.metadata.annotations
      when: [spec.kafkaExporter]
- group: kafka.strimzi.io
  kind: KafkaConnect
  source: commit 8541da1e3 of 2026-08-22
  services:
    - names: ["{metadata.name}-connect-api"]
      labels: spec.template.apiService.metadata.labels
      annotations: spec.template.apiService.metadata.annotations
    - names: ["{metadata.name}-connect"]
      labels: spec.template.headlessService.metadata.labels
      annotations: spec.template.headlessService.metadata.annotations
  pods:
    - env: [spec.template.initContainer.env, spec.template.connectContainer.env]
      annotations: spec.template.pod.metadata.annotations
- group: kafka.strimzi.io
  kind: KafkaMirrorMaker2
  source: commit 8541da1e3 of 2026-08-22
  services:
    - names: ["{metadata.name}-mirrormaker2-api"]
      labels: spec.template.apiService.metadata.labels
      annotations: spec.template.apiService.metadata.annotations
    - names: ["{metadata.name}-mirrormaker2"]
      labels: spec.template.headlessService.metadata.labels
      annotations: spec.template.headlessService.metadata.annotations
  pods:
    - env: [spec.template.initContainer.env, spec.template.connectContainer.env]
      annotations: spec.template.pod.metadata.annotations
- group: kafka.strimzi.io
  kind: KafkaBridge
  source: commit 8541da1e3 of 2026-08-22
  services:
    - names: ["{metadata.name}-bridge-service"]
      labels: spec.template.apiService.metadata.labels
      annotations: spec.template.apiService.metadata.annotations
  pods:
    - env: [spec.template.initContainer.env, spec.template.bridgeContainer.env]
      annotations: spec.template.pod.metadata.annotations

# Elastic Cloud on Kubernetes
# Pod templates are left out: the operator reads variables such as ES_JAVA_OPTS from them.
- group: elasticsearch.k8s.elastic.co
  kind: Elasticsearch
  # A node set with no templates gets a 1Gi claim, which no field reaches.
  claims:
    - class: spec.nodeSets[].volumeClaimTemplates[].spec.storageClassName
      pvcs:
        - "{spec.nodeSets[].volumeClaimTemplates[].metadata.name}-{metadata.name}-es-{spec.nodeSets[].name}-{#spec.nodeSets[].count}"
  resizes: true
  services:
    - names: ["{metadata.name}-es-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
    - names: ["{metadata.name}-es-transport"]
      labels: spec.transport.service.metadata.labels
      annotations: spec.transport.service.metadata.annotations
    - names: ["{metadata.name}-es-remote-cluster"]
      labels: spec.remoteClusterServer.service.metadata.labels
      annotations: spec.remoteClusterServer.service.metadata.annotations
      when: [spec.remoteClusterServer.enabled]
- group: kibana.k8s.elastic.co
  kind: Kibana
  services:
    - names: ["{metadata.name}-kb-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: apm.k8s.elastic.co
  kind: ApmServer
  services:
    - names: ["{metadata.name}-apm-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: enterprisesearch.k8s.elastic.co
  kind: EnterpriseSearch
  services:
    - names: ["{metadata.name}-ent-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: maps.k8s.elastic.co
  kind: ElasticMapsServer
  services:
    - names: ["{metadata.name}-ems-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: packageregistry.k8s.elastic.co
  kind: PackageRegistry
  services:
    - names: ["{metadata.name}-epr-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: agent.k8s.elastic.co
  kind: Agent
  services:
    - names: ["{metadata.name}-agent-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
      when: [spec.fleetServerEnabled]
- group: logstash.k8s.elastic.co
  kind: Logstash
  resizes: true
  services:
    - names: ["{metadata.name}-ls-{spec.services[].name}"]
      labels: spec.services[].service.metadata.labels
      annotations: spec.services[].service.metadata.annotations

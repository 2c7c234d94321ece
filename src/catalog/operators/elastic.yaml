# Elastic Cloud on Kubernetes
# Pod templates are left out: the operator reads variables such as ES_JAVA_OPTS from them.
- group: elasticsearch.k8s.elastic.co
  kind: Elasticsearch
  source: commit 7b93383d8 of 2026-08-21
  deletesClaims: [{each: "spec.nodeSets[]", replicas: "spec.nodeSets[].count", keepsTheData: true}]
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
  source: commit 7b93383d8 of 2026-08-21
  services:
    - names: ["{metadata.name}-kb-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: apm.k8s.elastic.co
  kind: ApmServer
  source: commit 7b93383d8 of 2026-08-21
  services:
    - names: ["{metadata.name}-apm-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: enterprisesearch.k8s.elastic.co
  kind: EnterpriseSearch
  source: commit 7b93383d8 of 2026-08-21
  services:
    - names: ["{metadata.name}-ent-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: maps.k8s.elastic.co
  kind: ElasticMapsServer
  source: commit 7b93383d8 of 2026-08-21
  services:
    - names: ["{metadata.name}-ems-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: packageregistry.k8s.elastic.co
  kind: PackageRegistry
  source: commit 7b93383d8 of 2026-08-21
  services:
    - names: ["{metadata.name}-epr-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
- group: agent.k8s.elastic.co
  kind: Agent
  source: commit 7b93383d8 of 2026-08-21
  services:
    - names: ["{metadata.name}-agent-http"]
      labels: spec.http.service.metadata.labels
      annotations: spec.http.service.metadata.annotations
      when: [spec.fleetServerEnabled]
- group: logstash.k8s.elastic.co
  kind: Logstash
  source: commit 7b93383d8 of 2026-08-21
  resizes: true
  services:
    - names: ["{metadata.name}-ls-{spec.services[].name}"]
      labels: spec.services[].service.metadata.labels
      annotations: spec.services[].service.metadata.annotations

# Zalando Postgres Operator
# Pods are left out: a change to podAnnotations does not restart them.
- group: acid.zalan.do
  kind: postgresql
  source: commit a7aaad0a0 of 2026-07-30
  # Unless the operator's own persistent_volume_claim_retention_policy says otherwise.
  keepsClaims: true
  secrets: [spec.tls.secretName, spec.tls.caSecretName]
  claims:
    - class: spec.volume.storageClass
      size: spec.volume.size
      name: pgdata
      pvcs: ["pgdata-{metadata.name}-{#spec.numberOfInstances}"]
  # Unless the operator's own storage_resize_mode is off.
  resizes: true
  # Each map also reaches that role's pooler Service, if there is one. No field takes labels.
  services:
    - names: ["{metadata.name}"]
      annotations: spec.masterServiceAnnotations
    - names: ["{metadata.name}-repl"]
      annotations: spec.replicaServiceAnnotations

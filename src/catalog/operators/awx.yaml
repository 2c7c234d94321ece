# AWX
# A configuration Secret most often names a database outside the cluster.
- group: awx.ansible.com
  kind: AWX
  source: commit 1bc34225 of 2024-10-23
  claims:
    - class: spec.postgres_storage_class
      size: spec.postgres_storage_requirements.requests.storage
      name: postgres
      unless: [spec.postgres_configuration_secret]
    - class: spec.postgres_storage_class
      size: spec.postgres_storage_requirements.requests.storage
      name: postgres
      when: [spec.postgres_configuration_secret, spec.postgres_storage_requirements]
    - class: spec.projects_storage_class
      size: spec.projects_storage_size
      name: projects
      when: [spec.projects_persistence]
      unless: [spec.projects_existing_claim]
    - class: spec.metrics_utility_pvc_claim_storage_class
      size: spec.metrics_utility_pvc_claim_size
      name: metrics-utility
      when: [spec.metrics_utility_enabled]
- group: awx.ansible.com
  kind: AWXBackup
  source: commit 1bc34225 of 2024-10-23
  temporary: [spec]
  claims:
    - class: spec.backup_storage_class
      size: spec.backup_storage_requirements
      name: backup
      unless: [spec.backup_pvc]

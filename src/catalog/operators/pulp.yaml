# Pulp
# A class is what asks for each volume, so only a class that is there is replaced.
- group: repo-manager.pulpproject.org
  kind: Pulp
  source: commit 7db462eb of 2026-08-21
  claims:
    - class: spec.file_storage_storage_class
      size: spec.file_storage_size
      name: file-storage
      when: [spec.file_storage_storage_class]
    - class: spec.database.postgres_storage_class
      size: spec.database.postgres_storage_requirements
      name: postgres
      when: [spec.database.postgres_storage_class]
    - class: spec.cache.redis_storage_class
      name: redis
      when: [spec.cache.redis_storage_class]
- group: repo-manager.pulpproject.org
  kind: PulpBackup
  source: the CRD alone
  temporary: [spec]
  claims:
    - class: spec.backup_storage_class
      size: spec.backup_storage_requirements
      name: backup
      unless: [spec.backup_pvc]

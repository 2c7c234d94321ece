# MinIO
- group: minio.min.io
  kind: Tenant
  # Nothing reaches the headless Service, {name}-hl.
  services:
    - names: [minio]
      labels: spec.serviceMetadata.minioServiceLabels
      annotations: spec.serviceMetadata.minioServiceAnnotations
    - names: ["{metadata.name}-console"]
      labels: spec.serviceMetadata.consoleServiceLabels
      annotations: spec.serviceMetadata.consoleServiceAnnotations
    - names: ["{metadata.name}-kes-hl-svc"]
      labels: spec.serviceMetadata.kesServiceLabels
      annotations: spec.serviceMetadata.kesServiceAnnotations
      when: [spec.kes]
  # From v6 on, a valueFrom in spec.env becomes an empty string, and nothing restarts the
  # servers after a change unless a pool's annotations change too.
  envFile:
    env: spec.env
    secret: spec.configuration.name
    key: config.env
    annotations: spec.pools[].annotations
    stay: [MINIO_KES_IDENTITY]

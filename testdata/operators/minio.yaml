apiVersion: v1
kind: Secret
metadata:
  name: silo-env
stringData:
  config.env: |
      # root credentials
      export MINIO_ROOT_USER="sample"
      export MINIO_ROOT_PASSWORD="sample\"password"

type: Opaque
---
apiVersion: minio.min.io/v2
kind: Tenant
metadata:
  name: silo
  namespace: orchard
spec:
  configuration: {name: silo-env}
  serviceMetadata:
    minioServiceAnnotations:
      example.test/owner: pickers
  env:
    - name: MINIO_PROMETHEUS_AUTH_TYPE
      value: public
  pools:
    - name: near
      servers: 2
      volumesPerServer: 2
      volumeClaimTemplate:
        spec:
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 1Gi}}
    - name: far
      servers: 2
      volumesPerServer: 2
      annotations: {example.test/tier: cold}
      volumeClaimTemplate:
        metadata: {name: data}
        spec:
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 1Gi}}

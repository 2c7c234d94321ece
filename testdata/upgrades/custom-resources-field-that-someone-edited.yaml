# Someone has edited a field of a custom resource that the upgrade changes too.
# appliers: kubectl server-side replace helm helm-server-side
# crds: elasticsearch
# meanwhile: k patch elasticsearch logs --type merge -p '{"spec":{"version":"9.0.1"}}'
# harms: server-side helm-server-side
# finds: field-conflict
# refuses: server-side helm-server-side
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata: {name: logs}
spec:
  version: 9.0.0
  nodeSets:
    - name: hot
      count: 1
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: {storageClassName: slow, resources: {requests: {storage: 1Gi}}}
# ==== upgrade to ====
apiVersion: elasticsearch.k8s.elastic.co/v1
kind: Elasticsearch
metadata: {name: logs}
spec:
  version: 9.1.0
  nodeSets:
    - name: hot
      count: 1
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: {storageClassName: slow, resources: {requests: {storage: 1Gi}}}

# A claim grows in a custom resource whose operator resizes volumes.
# appliers: kubectl server-side replace helm helm-server-side
# crds: elasticsearch
# holds: [ "$(k get elasticsearch/logs -o jsonpath='{.spec.nodeSets[0].volumeClaimTemplates[0].spec.resources.requests.storage}')" = 2Gi ]
# harms: none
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
  version: 9.0.0
  nodeSets:
    - name: hot
      count: 1
      volumeClaimTemplates:
        - metadata: {name: data}
          spec: {storageClassName: slow, resources: {requests: {storage: 2Gi}}}

# The class in a custom resource's claim template changes, which its operator cannot follow.
# appliers: kubectl server-side replace helm helm-server-side
# crds: elasticsearch
# holds: [ "$(k get elasticsearch/logs -o jsonpath='{.spec.nodeSets[0].volumeClaimTemplates[0].spec.storageClassName} {.spec.version}')" = "slow 9.1.0" ]
# harms: kubectl server-side replace helm helm-server-side
# finds: claim-template
# refuses: none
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
          spec: {storageClassName: fast, resources: {requests: {storage: 1Gi}}}

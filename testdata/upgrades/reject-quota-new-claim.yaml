# A new PVC would exceed the namespace's storage quota.
# needs: server
# appliers: kubectl helm
# meanwhile: k create quota storage --hard=requests.storage=5Gi
# meanwhile: k wait --for=jsonpath='{.status.used.requests\.storage}'=1Gi quota/storage --timeout=60s
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}
# ==== upgrade to ====
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: archive}
spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 10Gi}}}

# A ConfigMap leaves the render. It owns a Secret, which owns a PVC.
# appliers: helm helm-server-side
# finds: pruned-state
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: Secret, metadata: {name: between, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: $(k get configmap/owner -o jsonpath='{.metadata.uid}')}]}}"
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, ownerReferences: [{apiVersion: v1, kind: Secret, name: between, uid: $(k get secret/between -o jsonpath='{.metadata.uid}')}]}, spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}}"
# holds: k wait --for=delete pvc/data --timeout=10s || true
# holds: alive pvc/data
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: owner}
data: {level: info}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}

# One of a PVC's two owners leaves the render.
# appliers: helm
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: $(k get configmap/owner -o jsonpath='{.metadata.uid}')}, {apiVersion: v1, kind: ConfigMap, name: settings, uid: $(k get configmap/settings -o jsonpath='{.metadata.uid}')}]}, spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}}"
# holds: sleep 1; alive pvc/data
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

# A CloudNativePG Cluster leaves the render, and its PVC goes with its owner.
# appliers: helm helm-server-side
# crds: postgresql.cnpg.io_clusters
# finds: pruned-state
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: db-1, ownerReferences: [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: db, uid: $(k get cluster/db -o jsonpath='{.metadata.uid}')}]}, spec: {accessModes: [ReadWriteOnce], storageClassName: slow, resources: {requests: {storage: 1Gi}}}}"
# meanwhile: k create -f - <<< $'---\n'"{apiVersion: v1, kind: ConfigMap, metadata: {name: until-the-collector-knows-the-kind, ownerReferences: [{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, name: gone, uid: gone-$NS}]}}"
# meanwhile: k wait --for=delete configmap/until-the-collector-knows-the-kind --timeout=100s
# holds: k wait --for=delete pvc/db-1 --timeout=10s || true
# holds: alive pvc/db-1
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: db}
spec: {instances: 1, storage: {size: 1Gi}}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}

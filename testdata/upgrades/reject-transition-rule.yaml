# A custom resource changes a field that its CRD pins with the rule self == oldSelf.
# needs: server
# appliers: kubectl helm
# crds: ceph.rook.io_cephobjectstores
apiVersion: ceph.rook.io/v1
kind: CephObjectStore
metadata: {name: store}
spec:
  sharedPools: {metadataPoolName: meta, dataPoolName: data-a}
  gateway: {port: 80, instances: 1}
# ==== upgrade to ====
apiVersion: ceph.rook.io/v1
kind: CephObjectStore
metadata: {name: store}
spec:
  sharedPools: {metadataPoolName: meta, dataPoolName: data-b}
  gateway: {port: 80, instances: 1}

# ScyllaDB Operator
- group: scylla.scylladb.com
  kind: ScyllaCluster
  source: commit adefed4ef of 2026-08-21
  deletesClaims:
    - {each: "spec.datacenter.racks[]", replicas: "spec.datacenter.racks[].members", keepsTheData: true}
  claims:
    - class: spec.datacenter.racks[].storage.storageClassName
      size: spec.datacenter.racks[].storage.capacity
      name: data
      pvcs: ["data-{metadata.name}-{spec.datacenter.name}-{spec.datacenter.racks[].name}-{#spec.datacenter.racks[].members}"]

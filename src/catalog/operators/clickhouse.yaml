# Altinity ClickHouse
# Claims have the usual shape, in the Keeper's kind too. Services are left out: a service template
# applies only where it is referred to, and its name may hold the operator's macros.
- group: clickhouse.altinity.com
  kind: ClickHouseInstallation
  source: commit 50e8d0490 of 2025-12-17
  deletesClaims:
    - each: spec.configuration.clusters[]
      replicas: spec.configuration.clusters[].layout.shardsCount
      deletesIf: &with-claims [spec.templates.volumeClaimTemplates]
      keepsIf: &retained
        - spec.defaults.storageManagement.reclaimPolicy=Retain
        - spec.templates.volumeClaimTemplates[].reclaimPolicy=Retain
    # A table is copied to the other replicas only if its engine says so.
    - each: spec.configuration.clusters[].layout
      replicas: spec.configuration.clusters[].layout.replicasCount
      deletesIf: *with-claims
      keepsIf: *retained
    - {each: "spec.configuration.clusters[].layout.shards[]", deletesIf: *with-claims, keepsIf: *retained}
    - {each: "spec.templates.volumeClaimTemplates[]", keepsIf: *retained}
  resizes: true

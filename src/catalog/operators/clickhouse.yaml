# Altinity ClickHouse
# Claims have the usual shape, in the Keeper's kind too. Services are left out: a service template
# applies only where it is referred to, and its name may hold the operator's macros.
- group: clickhouse.altinity.com
  kind: ClickHouseInstallation
  source: commit 50e8d0490 of 2025-12-17
  resizes: true

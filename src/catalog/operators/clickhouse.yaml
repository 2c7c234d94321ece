# Altinity ClickHouse
# Claims have the usual shape, in the Keeper's kind too. Services are left out: a service template
# applies only where it is referred to, and its name may hold the operator's macros.
- group: clickhouse.altinity.com
  kind: ClickHouseInstallation
  resizes: true

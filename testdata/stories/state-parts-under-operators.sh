# ClickHouse deletes the PVCs of a shard that goes. For an operator that we do not know, we say that we cannot tell.
# helm: helm
serve clickhouse.altinity.com v1 ClickHouseInstallation; serve ledgers.example.test v1 Ledger
resource() { printf 'apiVersion: %s/v1\nkind: %s\nmetadata: {name: x, labels: {app: x}}\nspec: %s\n' "$@"; }
shards() {
  resource clickhouse.altinity.com ClickHouseInstallation "{configuration: {clusters: [{name: main, layout: {shardsCount: $1}}]},
  templates: {volumeClaimTemplates: [{name: data, reclaimPolicy: ${2:-Delete}, spec: $CLAIM}]}}"
}
check() { live check --applier kubectl "$@" next.yaml; }
shards 2 | k apply -f - >/dev/null
shards 1 >next.yaml; refused check
shards 3 >next.yaml; check --strict
shards 2 Retain >next.yaml; check --strict
pools() { resource ledgers.example.test Ledger "{pools: [{name: a, storage: {size: 1Gi}}, {name: $1, storage: {size: 1Gi}}]}"; }
pools b | k apply -f - >/dev/null
pools c >next.yaml; check; grep -q '^warning\[pruned-state\].*does not know' out
# kubectl prunes a custom resource too, if it is given an allowlist.
config_map c | yq '.metadata.labels.app = "x"' >next.yaml; refused check --prune-selector app=x

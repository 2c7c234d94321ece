# With no cluster, a database's version, its mount, a selector and a new password are refused. A password that the base generates too is old.
# helm: helm
checkout; mkdir settings; config_map site >settings/all.yaml
db() { a_secret db <<<"POSTGRES_PASSWORD: ${1:-fixed-by-hand}"; IMAGE=postgres:16 stateful_set db 'envFrom: [{secretRef: {name: db}}, {configMapRef: {name: site}}], env: [{name: PGDATA, value: /data/pg}]'; }
db | chart; { application db c; application settings settings; } >app.yaml; commit .
with() { db "${2:-}" | sed "$1" | chart; u diff --base HEAD --app app.yaml; }
with s/postgres:16/postgres:16.4/
refused with s/postgres:16/postgres:17/; grep -q 'error.data-version' out
refused with 's|mountPath: /data|mountPath: /other|'; grep -q 'error.moved-mount' out
refused with 's/app: db/app: other/'; grep -q 'error.immutable-field' out
refused with '' '{{ randAlphaNum 16 }}'; grep -q 'error.regenerated-value' out
commit c; with s/postgres:16/postgres:16.4/ '{{ randAlphaNum 16 }}'; grep -q 'the base has too' out
git checkout -q c; config_map other >settings/all.yaml; refused u diff --base HEAD --app app.yaml; grep -q 'error.still-in-use' out

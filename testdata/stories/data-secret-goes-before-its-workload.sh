# The generated password is deleted while the database still runs. The next deploy would lock the database.
PASSWORD='envFrom: [{secretRef: {name: db}}]'
database() { a_secret db <<<'DB_PASSWORD: {{ randAlphaNum 16 }}'; stateful_set db "$PASSWORD"; }
database | chart
up; bind data-db-0
old=$(secret db DB_PASSWORD)
k delete secret db
refused up
grep -q 'regenerated-value.*existing PVC data-db-0' out
k create secret generic db
"$HELM_BIN" get manifest r -n "$NS" | yq 'select(.kind == "Secret") | pick(["stringData"])' |
  k patch secret db --type merge --field-manager helm --patch-file /dev/stdin
up
[ "$(secret db DB_PASSWORD)" = "$old" ]

# The same holds if the workload that still runs is not in the release.
MOUNT='volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]'
deployment reader "$PASSWORD, volumeMounts: [{name: data, mountPath: /data}]" "$MOUNT" | k apply -f -
"$HELM_BIN" uninstall r -n "$NS"
refused up
grep -q 'regenerated-value.*existing PVC data-db-0' out

# A client-side install takes over a custom resource. Helm changes its size, and the diff says so.
method=(); [ "$HELM_BIN" = helm3 ] || method=(--server-side=false)
serve "$NS.test" v1 Db
db() { printf 'apiVersion: %s.test/v1\nkind: Db\nmetadata: {name: a}\nspec: {size: %s}\n' "$NS" "$1"; }
db 1 | k create -f - >/dev/null; db 2 | chart
up --take-ownership "${method[@]}" --diff-only; grep -q 'spec.size: 1 → 2' out
up --take-ownership "${method[@]}"; [ "$(k get "dbs.$NS.test" a -o jsonpath='{.spec.size}')" = 2 ]

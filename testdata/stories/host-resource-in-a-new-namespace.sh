# A custom resource is invalid, and its Namespace is new. The server still judges it.
# helm: helm
crd "$NS.test" v1 Db | sed 's/x-kubernetes-preserve-unknown-fields: true/properties: {spec: {type: object, properties: {size: {type: integer, minimum: 1}}}}/' | kubectl create -f - >/dev/null
until kubectl get "dbs.$NS.test" >/dev/null 2>&1; do sleep 0.3; done
printf 'apiVersion: %s.test/v1\nkind: Db\nmetadata: {name: a}\nspec: {size: 0}\n' "$NS" | chart
refused u helm install r c -n "$NS-new" --create-namespace; grep -q 'spec.size' out
printf 'apiVersion: %s.test/v1\nkind: Db\nmetadata: {name: a}\nspec: {size: 1, colour: red}\n' "$NS" | chart
refused u helm install r c -n "$NS-new" --create-namespace; grep -q 'colour' out

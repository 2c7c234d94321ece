# Only the live CRD shows that a resource has a volume. The rule refuses, and the row that it prints makes it work.
# helm: helm
group=$NS.example.test
crd "$group" v1 Ledger | yq '.spec.versions[0].schema.openAPIV3Schema = {"type": "object", "properties": {"spec": {"type": "object",
  "properties": {"disk": {"type": "object", "properties": {"gigabytes": {"type": "integer"}, "storageClass": {"type": "string"}}}}}}}' |
  kubectl apply -f - >/dev/null
until kubectl get "ledgers.$group" >/dev/null 2>&1; do sleep 0.3; done
printf 'apiVersion: %s/v1\nkind: Ledger\nmetadata: {name: x}\nspec: {disk: {gigabytes: 5}}\n' "$group" | chart
refused up --storage-class fast
sed -n 's/.*add this to the config: `\(.*\)`$/\1/p' out >unclobber.yaml
up --storage-class fast
[ "$(k get "ledgers.$group" x -o jsonpath='{.spec.disk.storageClass}')" = fast ]

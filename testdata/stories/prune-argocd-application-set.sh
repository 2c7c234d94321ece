# An ApplicationSet loses an element, and its app has a PVC. A broken app beside it hides nothing.
# helm: helm
serve argoproj.io v1alpha1 Application; checkout; mkdir -p apps/one apps/two
app_set() {
  application '{{name}}' 'apps/{{name}}' | sed "s/name: $NS-{{name}}/name: '$NS-{{name}}'/; s|apps/{{name}}|'&'|; s/{{name}}/{{$1}}/g" |
    yq "{\"apiVersion\": .apiVersion, \"kind\": \"ApplicationSet\", \"metadata\": {\"name\": \"set\", \"namespace\": \"$NS\"}, \"spec\": {\"generators\": [$2], \"template\": pick([\"metadata\", \"spec\"])}}" >app.yaml
}
for name in one two; do
  application $name apps/$name | yq '.metadata.ownerReferences = [{"apiVersion": "example.test/v1", "kind": "ApplicationSet", "name": "set", "uid": "1"}]' | k apply -f - >/dev/null
  pvc $name | tee apps/$name/all.yaml | argo_synced $name
done
app_set name '{"list": {"elements": [{"name": "one"}, {"name": "two"}]}}'; u diff --context local --app app.yaml --detailed-exitcode
app_set name '{"list": {"elements": [{"name": "one"}]}}'; refused u diff --context local --app app.yaml; grep -q "$NS/two" out
application broken missing >broken.yaml
exits 2 u diff --context local --app app.yaml --app broken.yaml; grep -q broken-app out; grep -q pruned-state out
app_set path.basename '{"git": {"repoURL": "file://'"$PWD"'", "directories": [{"path": "apps/*"}]}}'; u diff --context local --app app.yaml --detailed-exitcode
rm -r apps/two; refused u check --context local --app app.yaml
app_set name '{"scmProvider": {"github": {"organization": "shop"}}}'; exits 3 u diff --context local --app app.yaml

# What the project's own stories of `--app` need, after prelude.bash.

# release [FIELDS OF ITS SPEC]: a HelmRelease of the chart c.
helm_release() {
  printf -- '---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: r, namespace: %s}\n' "$NS"
  echo "spec: {interval: 5m, chart: {spec: {chart: ./c, sourceRef: {kind: GitRepository, name: fleet}}}, ${1:-} }"
}

# released: creates the HelmRelease on stdin, with the status that Flux writes after an install.
released() {
  yq ".status = {\"storageNamespace\": \"$NS\", \"history\": [{\"name\": \"r\", \"namespace\": \"$NS\", \"status\": \"deployed\",
    \"chartName\": \"c\", \"chartVersion\": \"0.1.0\"}]}" | k create -f - >/dev/null
}

# application_set GENERATORS [FIELDS OF ITS SPEC]: stdin is the Application that is its template.
application_set() {
  local template; template=$(yq -oj -I0 'pick(["metadata", "spec"])')
  printf 'apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: all, namespace: %s}\n' "$NS"
  echo "spec: {generators: $1, template: $template, ${2:-} }"
}

owned_by_the_set() {
  yq '.metadata.ownerReferences = [{"apiVersion": "example.test/v1", "kind": "ApplicationSet", "name": "all", "uid": "1"}]'
}

gate() { u diff --context local --app app.yaml "$@"; }

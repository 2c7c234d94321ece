# helmfile with the real helm-diff: a filtered release shows no change, a real change is applied, and a loss or an error stops it.
mkdir -p plugins/diff; export HELM_PLUGINS=$PWD/plugins PATH=$PWD/bin:$PATH
printf 'name: diff\nversion: 3.15.0\ncommand: %s\n' "$UNCLOBBER_PROGRAMS/helm-diff" >plugins/diff/plugin.yaml
unclobber install helmfile bin >/dev/null
app() { { config_map c "a: $1"; echo 'password: {{ randAlphaNum 16 }}' | a_secret db; [ -z "${2:-}" ] || pvc "$2"; } | chart; }
with() { printf 'helmBinary: unclobber-helm\nreleases: [{name: r, namespace: %s, chart: ./c, postRendererArgs: [%s]}]\n' "$NS" "$1" >helmfile.yaml; }
run() { helmfile "$@" >out 2>&1; }

app one data; with --storage-class=fast; run apply; password=$(secret db password)
shows fast pvc/data '{.spec.storageClassName}'
run diff --detailed-exitcode
app two data; exits 2 run diff --detailed-exitcode; grep -q 'a: two' out; lacks 'password|storageClassName: slow' out
run apply; shows two configmap/c '{.data.a}'; [ "$(secret db password)" = "$password" ]

with --storage-clas=fast; exits 1 run diff; grep -q storage-clas out
app two; with --allow-unmatched; exits 1 run apply; grep -q pruned-state out; exits 1 is_gone pvc/data

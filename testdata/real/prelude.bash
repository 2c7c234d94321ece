# What the stories with real controllers need, after ../stories/prelude.bash.
HERE=$(dirname "${BASH_SOURCE[0]}")
SAMPLES=$HERE/../operators
STORY=$PWD
trap 'status=$?; set +e; trap - ERR; kill $(jobs -p) 2>/dev/null; [ $status = 0 ] || tail -n 4 "$STORY"/*.log | cut -c1-400; exit $status' EXIT

export KUBECONFIG=$UNCLOBBER_TEST_KUBECONFIG NS=story
kubectl create namespace $NS >/dev/null
for class in slow fast; do
  echo "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: $class}, provisioner: example.test/disk, allowVolumeExpansion: true}" |
    kubectl create -f - >/dev/null
done

# crds GLOB: installs the CRDs in those files of the folder of programs.
crds() {
  local file
  for file in "$UNCLOBBER_PROGRAMS"/crds/$1; do kubectl apply --server-side --validate=false -f "$file" >/dev/null; done
  eventually kubectl wait crd --all --for=condition=Established >/dev/null 2>&1
}
# start PROGRAM [ARGS]: runs it until the story ends.
start() { "$UNCLOBBER_PROGRAMS/$1" "${@:2}" </dev/null >"$1.log" 2>&1 & }

# Gives a program the files that it would find in a pod. Only scripts/isolated has a /run to spare.
as_in_a_pod() {
  [ -n "$IS_ISOLATED" ]
  local account=/run/secrets/kubernetes.io/serviceaccount server
  mkdir -p $account; printf %s "$NS" >$account/namespace
  yq '.users[0].user.token' "$KUBECONFIG" | tr -d '\n' >$account/token
  cp "$(yq '.clusters[0].cluster.certificate-authority' "$KUBECONFIG")" $account/ca.crt
  server=$(yq '.clusters[0].cluster.server' "$KUBECONFIG")
  export KUBERNETES_SERVICE_HOST=127.0.0.1 KUBERNETES_SERVICE_PORT=${server##*:} HOSTNAME=operator
  k wait --for=create serviceaccount/default >/dev/null
  k run operator --image example.test/operator:1 >/dev/null
}

eventually() { for _ in $(seq 120); do ! "$@" || return 0; sleep 0.5; done; echo "never true: $*"; false; }
# shows TEXT OBJECT JSONPATH
shows() { [ "$(k get "$2" -o jsonpath="$3" 2>/dev/null)" = "$1" ]; }
exists() { k get "$@" >/dev/null 2>&1; }
is_gone() { ! exists "$1" || ! shows '' "$1" '{.metadata.deletionTimestamp}'; }
# deploy FILE [FLAGS]: filters the file with live state, and applies the output.
deploy() { unclobber --context local -n "$NS" --applier kubectl "$@" >filtered.yaml 2>out; k apply -f filtered.yaml >/dev/null; }

# Flux's controllers apply 100 generated changes. The gate lets no deletion of a PVC through.
crds '*toolkit.fluxcd.io_*'
quiet=(--metrics-addr=0 --health-addr=0 --watch-all-namespaces --concurrent=6); mkdir storage
start source-controller "${quiet[@]}" --storage-path "$PWD/storage" --storage-addr 127.0.0.1:19090 --storage-adv-addr 127.0.0.1:19090
start kustomize-controller "${quiet[@]}"; start helm-controller "${quiet[@]}"
python3 "$HERE/git_server.py" >port 2>git.log & eventually test -s port
python3 "$HERE/../changes/compare.py" flux "http://127.0.0.1:$(cat port)" 100

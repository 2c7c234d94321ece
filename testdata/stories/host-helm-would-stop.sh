# Helm itself would stop or do harm: at a server-side release with --force-replace, at a new apiVersion in an early Helm 4, at a pending release.
# helm: helm
scaler() { printf 'apiVersion: autoscaling/%s\nkind: HorizontalPodAutoscaler\nmetadata: {name: a}\nspec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}\n' "$1"; }
scaler v1 | chart; plain
exits 1 "$HELM_BIN" upgrade r c -n "$NS" --force-replace 2>/dev/null
refused up --force-replace; grep -q 'helm-limit.*--force-replace' out

printf '#!/bin/sh\n[ "$1" != version ] || exec echo v4.1.0+g1\nexec helm "$@"\n' >early-helm; chmod +x early-helm
scaler v2 | chart
HELM_BIN=$PWD/early-helm refused up; grep -q 'helm-limit.*apiVersion' out
up

helm template r c >next.yaml; live check --applier helm-server-side --release r next.yaml
k label "$(k get secret -l owner=helm,status=deployed -o name)" --overwrite status=pending-upgrade >/dev/null
refused live check --applier helm-server-side --release r next.yaml; grep -q 'helm-limit.*pending' out

# A release loses an object, fails, and hangs. After each cure it can be upgraded.
{ config_map c 'a: "{{ .Values.a }}"'; stateful_set db; } | chart; plain --set a=1
k delete statefulset db >/dev/null; cure missing-object; k get statefulset db >/dev/null
cp c/templates/all.yaml good.yaml; config_map Not_Valid >>c/templates/all.yaml
exits 1 plain --set a=2 2>/dev/null; cure stuck-release
chart <good.yaml
printf -- '---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: wait, annotations: {helm.sh/hook: pre-upgrade}}\nspec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: x}]}}}\n' >>c/templates/all.yaml
"$HELM_BIN" upgrade r c -n "$NS" >/dev/null 2>&1 & helm=$!
k wait --for=create job/wait --timeout=60s >/dev/null; kill -KILL $helm; wait $helm 2>/dev/null || true
chart <good.yaml; exits 1 plain 2>/dev/null
cure stuck-release; up

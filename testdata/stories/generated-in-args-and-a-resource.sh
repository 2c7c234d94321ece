# Generated values are in arguments, a ConfigMap and a custom resource. The user adds an argument and a user ahead of them.
serve generated.example.test v1 Cache
{ deployment web 'args: [{{ if .Values.more }}--verbose, {{ end }}--token, "{{ randAlphaNum 16 }}", "--cookie={{ randAlphaNum 16 }}"]'
  config_map c 'id: "{{ uuidv4 }}", time: "{{ now | unixEpoch }}"'
  cat <<'T'; } | chart
---
apiVersion: generated.example.test/v1
kind: Cache
metadata: {name: c}
spec: {users: [{{ if .Values.more }}{login: bob, auth: "{{ randAlphaNum 16 }}"}, {{ end }}{login: alice, auth: "{{ randAlphaNum 16 }}"}]}
T
values() { k get deployment/web configmap/c cache/c -o jsonpath='{.items[0].spec.template.spec.containers[0].args[-2:]} {.items[1].data.id} {.items[2].spec.users[-1].auth}'; }
plain; before=$(values)
up --set more=true
[ "$(values)" = "$before" ]
lacks "$(k get cache c -o jsonpath='{.spec.users[0].auth}')" <<<"$before"

# An apply writes the lifted Secret, and fails before the Deployment. The next deploy still restarts the pods.
template() { k get deployment web -o jsonpath='{.spec.template}'; }
deployment web 'env: [{name: DB_PASSWORD, value: "{{ .Values.password }}"}]' | chart
up --lift-env DB_PASSWORD --set password=spring-2024; first=$(template)
"$HELM_BIN" template r c --set password=summer-2024 |
  unclobber --lift-env DB_PASSWORD --context local -n "$NS" --applier helm --release r --allow regenerated-value |
  yq 'select(.kind == "Secret")' | k apply --server-side --force-conflicts --field-manager helm -f - >/dev/null
k annotate secret web-deployment-env --overwrite meta.helm.sh/release-name=r "meta.helm.sh/release-namespace=$NS" >/dev/null
k label secret web-deployment-env --overwrite app.kubernetes.io/managed-by=Helm >/dev/null
[ "$(secret web-deployment-env main.DB_PASSWORD)" = summer-2024 ]; [ "$(template)" = "$first" ]
up --lift-env DB_PASSWORD --set password=summer-2024; second=$(template); [ "$second" != "$first" ]
up --lift-env DB_PASSWORD --set password=summer-2024; [ "$(template)" = "$second" ]

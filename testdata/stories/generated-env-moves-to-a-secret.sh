# A new chart version moves a generated password from env into a Secret, and a later one moves it back.
{ echo '{{- if .Values.secret }}'; a_secret db <<<'password: {{ randAlphaNum 16 }}'
  deployment web 'env: [{name: DB_PASS, valueFrom: {secretKeyRef: {name: db, key: password}}}]'
  echo '{{- else }}'; deployment web 'env: [{name: DB_PASS, value: "{{ randAlphaNum 16 }}"}]'; echo '{{- end }}'; } | chart
value() { k get deployment web -o jsonpath='{.spec.template.spec.containers[0].env[0].value}'; }
plain; before=$(value)
up --set secret=true; [ "$(secret db password)" = "$before" ]
up; [ "$(value)" = "$before" ]
up --lift-env DB_PASS; [ "$(secret web-deployment-env main.DB_PASS)" = "$before" ]
up; [ "$(value)" = "$before" ]

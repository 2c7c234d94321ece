# The user has given an encryption key. An upgrade without it is refused, a new key passes, and an unused token may go.
{ a_secret keys <<<'ENCRYPTION_KEY: "{{ .Values.key | default .Values.fallback }}"
{{ with .Values.token }}API_TOKEN: {{ . }}{{ end }}'
  stateful_set app 'envFrom: [{secretRef: {name: keys}}]'; } | chart
up --set key=made-up-key-one,token=made-up-token; bind data-app-0
up --set key=made-up-key-one --strict; lacks lost-key out
refused up --set fallback=; grep -q '^error\[lost-key\]' out; lacks made-up out
echo 'fallback: change-me' >c/values.yaml; refused up
echo 'key: made-up-key-two' >values.yaml; up -f values.yaml --strict; grep -q '^note\[lost-key\]' out

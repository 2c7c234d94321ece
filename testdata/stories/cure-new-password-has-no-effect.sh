# A chart keeps its password with `lookup`. The user sets a new one, and is told that nothing gets it.
chart <<'YAML'
{{- $live := (lookup "v1" "Secret" .Release.Namespace "login").data | default dict }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data: {password: {{ $live.password | default (b64enc .Values.auth.password) }} }
YAML
up --set auth.password=made-up-one; up --set auth.password=made-up-one; lacks '^note' out
up --set auth.password=made-up-two; grep -q '^note.*auth.password.*no object gets' out; lacks made-up out

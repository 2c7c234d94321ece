{{- $admin := randAlphaNum 16 }}
{{- $lines := printf "%s\n%s\n" (htpasswd "robot" .Values.registryPassword) (htpasswd "admin" $admin) }}
apiVersion: v1
kind: Secret
metadata: {name: registry}
data:
  robot-password: {{ b64enc .Values.registryPassword }}
  admin-password: {{ b64enc $admin }}
  htpasswd: {{ b64enc $lines }}
{{- include "workload" (dict "name" "registry" "secret" "registry" "annotations" (dict "checksum/secret" (sha256sum $lines))) }}

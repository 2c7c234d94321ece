{{- $password := .Values.password | default (randAscii 24) }}
{{- $url := printf "postgres://app:%s@%s:5432/app" (urlquery $password) .Values.host }}
{{- $file := printf "host = %s\nsession = %s\n" .Values.host (randAlphaNum 16) }}
apiVersion: v1
kind: Secret
metadata: {name: database}
immutable: {{ .Values.immutable }}
data:
  password: {{ b64enc $password }}
  keystore: {{ randBytes 48 }}
---
apiVersion: v1
kind: Secret
metadata: {name: client}
stringData:
  url: {{ quote $url }}
  authorization: Basic {{ printf "app:%s" $password | b64enc }}
  app.ini: {{ quote $file }}
{{- $env := list (dict "name" "API_TOKEN" "value" (randAlphaNum 20)) }}
{{- include "workload" (dict "name" "client" "secret" "client" "env" $env "annotations" (dict "checksum/secret" (sha256sum (print $url $file)))) }}
{{- include "workload" (dict "name" "restless" "annotations" (dict "deploy" (randAlphaNum 5))) }}
{{- if .Values.migration }}
---
apiVersion: v1
kind: Secret
metadata: {name: migration, annotations: {helm.sh/hook: pre-upgrade}}
stringData: {password: {{ quote $password }}}
{{- end }}

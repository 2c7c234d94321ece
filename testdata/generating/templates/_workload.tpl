{{- define "workload" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .name }}}
spec:
  replicas: 0
  selector: {matchLabels: {app: {{ .name }}}}
  template:
    metadata:
      labels: {app: {{ .name }}}
      annotations: {{ toJson .annotations }}
    spec:
      containers:
        - name: main
          image: app
          env: {{ toJson (.env | default list) }}
          envFrom: {{ if .secret }}[{secretRef: {name: {{ .secret }}}}]{{ else }}[]{{ end }}
{{- end }}

{{- with .Values.bundledNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ . }}
  labels:
    app.kubernetes.io/name: shop
{{- end }}

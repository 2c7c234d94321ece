{{- with .Values.extraNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ . }}
  labels:
    app.kubernetes.io/name: shop
{{- end }}

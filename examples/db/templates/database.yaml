{{- if .Values.database }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.name }}
data:
  password: {{ .Values.password | default (randAlphaNum 20) | b64enc }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Values.name }}
spec:
  serviceName: {{ .Values.name }}
  selector:
    matchLabels: {app: {{ .Values.name }}}
  template:
    metadata:
      labels: {app: {{ .Values.name }}}
    spec:
      containers:
        - name: postgres
          image: postgres:17
          env:
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ .Values.name }}, key: password}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data, subPath: data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        storageClassName: {{ .Values.storageClass }}
        resources:
          requests: {storage: {{ .Values.size }}}
{{- end }}

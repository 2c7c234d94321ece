{{- if .Values.migrate }}
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade,pre-rollback
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: postgres:17
          env:
            - name: SHOP_PASSWORD
              value: {{ quote .Values.env.SHOP_PASSWORD }}
{{- end }}

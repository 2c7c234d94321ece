{{- if not .Values.existingClaim }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: notes}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
{{- end }}

{{- $name := .Values.name }}
{{- $isTemplate := eq .Values.storage "template" }}
{{- define "claim" }}{accessModes: [ReadWriteOnce], storageClassName: {{ .Values.class }}, resources: {requests: {storage: {{ .Values.size }}Gi}}}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-settings}
data: {greeting: "{{ .Values.patch }}"}
{{- if .Values.enabled }}
{{- if .Values.ownSecret }}
---
apiVersion: v1
kind: Secret
{{- if .Values.hook }}
{{- $live := (lookup "v1" "Secret" .Release.Namespace .Values.secret).data | default dict }}
{{- $kept := $live.password | default "" }}
metadata: {name: {{ .Values.secret }}, annotations: {helm.sh/hook: "pre-install,pre-upgrade"}}
data: {password: {{ ternary $kept (b64dec $kept) .Values.encodesTwice | default (randAlphaNum 16) | b64enc }}}
{{- else }}
metadata: {name: {{ .Values.secret }}}
data: {password: {{ randAlphaNum 16 | b64enc }}}
{{- end }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {name: {{ .Values.service }}}
spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, selector: {app: {{ $name }}}, ports: [{port: 5432}]}
{{- if eq .Values.storage "claim" }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Values.claim }}
  {{- if .Values.keep }}
  annotations: {helm.sh/resource-policy: keep}
  {{- end }}
spec: {{ include "claim" . }}
{{- end }}
---
apiVersion: apps/v1
kind: {{ if or $isTemplate .Values.stateful }}StatefulSet{{ else }}Deployment{{ end }}
metadata: {name: {{ $name }}}
spec:
  selector: {matchLabels: {app: {{ $name }}}}
  template:
    metadata: {labels: {app: {{ $name }}}}
    spec:
      containers:
        - name: main
          image: {{ .Values.image }}:{{ .Values.major }}.{{ .Values.patch }}
          env:
            - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: {{ .Values.secret }}, key: password}}}
            {{- if .Values.readsKey }}
            - {name: ENCRYPTION_KEY, value: "{{ .Values.key }}"}
            {{- end }}
          volumeMounts: [{name: data, mountPath: {{ .Values.path }}}]
      {{- if eq .Values.storage "claim" }}
      volumes: [{name: data, persistentVolumeClaim: {claimName: {{ .Values.claim }}}}]
      {{- else if eq .Values.storage "none" }}
      volumes: [{name: data, emptyDir: {}}]
      {{- end }}
  {{- if $isTemplate }}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {{ include "claim" . }}}]
  {{- end }}
{{- end }}

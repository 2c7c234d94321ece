# Under `whenScaled: Delete`, a lower `maxReplicas` deletes a PVC.
# helm: helm
{ stateful_set db; echo '  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  podManagementPolicy: Parallel
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: db}
spec: {minReplicas: {{ .Values.count }}, maxReplicas: {{ .Values.count }}, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: db}}'; } | chart
plain --set count=2; k scale statefulset db --replicas 2 >/dev/null; bind data-db-1
up --set count=2
refused up --set count=1; grep -q data-db-1 out

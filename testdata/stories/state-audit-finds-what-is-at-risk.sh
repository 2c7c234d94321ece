# `audit` names a database whose folder is on no claim, and goes by the last revision for an uninstall.
# helm: helm
{ pvc data | yq '.metadata.annotations."helm.sh/resource-policy" = "{{ .Values.policy }}"'
  IMAGE=mysql:8.4 deployment db 'volumeMounts: [{name: data, mountPath: /data}]' 'volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]'; } | chart
plain --set policy=keep; bind data
live audit; grep -q 'unclaimed-data.*/var/lib/mysql' out; lacks 'uninstalling release' out
plain --set policy=none --wait --timeout 1s 2>/dev/null || true
live audit; grep -q 'uninstalling release r' out

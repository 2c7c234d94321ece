# A workload goes back to a claim that it left long ago. A newer claim with a copy is fine.
# helm: helm
pvc old | k apply -f - >/dev/null; bind old; sleep 1
pvc current | k apply -f - >/dev/null; bind current; sleep 1
pvc copy | k apply -f - >/dev/null; bind copy
deployment db 'volumeMounts: [{name: data, mountPath: /data}]' 'volumes: [{name: data, persistentVolumeClaim: {claimName: "{{ .Values.claim }}"}}]' | chart
plain --set claim=current
refused up --set claim=old; grep -q 'older claim' out
up --set claim=copy

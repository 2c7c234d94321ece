# Each recipe of docs/guides/audit-and-recover.md works as it is written.
# helm: helm
recipe() { sed -n "/^## $1/,/^## /p" "$(dirname "${BASH_SOURCE[0]}")/../../docs/guides/audit-and-recover.md" | sed -n '/^```bash/,/^```$/{//!p}' >recipe.sh; [ -s recipe.sh ]; . ./recipe.sh >out; }
{ a_secret db <<<'DB_PASSWORD: {{ randAlphaNum 16 }}'
  IMAGE='postgres:{{ .Values.major }}' deployment db 'envFrom: [{secretRef: {name: db}}], volumeMounts: [{name: data, mountPath: /var/lib/postgresql/data}]' 'volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]'; } | chart
pvc data | k apply -f - >/dev/null; bind data Retain; plain --set major=16; password=$(secret db DB_PASSWORD)
PV=$NS-data RELEASE=r REVISION=1 SECRET=db WORKLOAD=deployment/db CONTAINER=main OLD_IMAGE=postgres:16

k delete pvc data >/dev/null; kubectl wait --for=jsonpath='{.status.phase}'=Released "pv/$PV" --timeout=60s >/dev/null
found released-volume; recipe 'A PVC was deleted'
k wait --for=jsonpath='{.status.phase}'=Bound pvc/data --timeout=60s >/dev/null
[ "$(k get pvc data -o jsonpath='{.spec.volumeName}')" = "$PV" ]; exits 1 found released-volume

plain --set major=17; [ "$(secret db DB_PASSWORD)" != "$password" ]
recipe 'A generated password'; lacks "$password" out
recipe 'A database is on'
up --set major=16; [ "$(secret db DB_PASSWORD)" = "$password" ]

# No pod ever gets ready here, so this upgrade waits until it is killed.
up --set major=16; REVISION=4
"$HELM_BIN" rollback r 4 -n "$NS" --wait --timeout 60s >/dev/null & helm=$!
until k get secret -l status=pending-rollback -o name | grep -q .; do sleep 0.2; done; kill -KILL $helm
found stuck-release; recipe 'A release is stuck'; exits 1 found stuck-release
[ "$(secret db DB_PASSWORD)" = "$password" ]

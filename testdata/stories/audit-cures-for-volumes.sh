# Each cure for a volume works, and a recovered claim is bound to its old volume.
# helm: helm
{ a_secret db <<<'DB_PASSWORD: {{ randAlphaNum 16 }}'; pvc data
  deployment db 'envFrom: [{secretRef: {name: db}}], volumeMounts: [{name: data, mountPath: /data}]' 'volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]'; } | chart
plain; bind data
live audit; grep -q 'PVC data  *1Gi  uninstalling release r' out
for format in text markdown github; do live audit -o $format; lacks "$(secret db DB_PASSWORD)" out; done
cure unprotected-data
cure only-copy; grep -q DB_PASSWORD "$NS.db.secret.yaml"
live audit --strict; [ "$(wc -l <out)" = 1 ]
k delete pvc data >/dev/null; kubectl wait --for=jsonpath='{.status.phase}'=Released "pv/$NS-data" --timeout=60s >/dev/null
found missing-object; cure released-volume
k wait --for=jsonpath='{.status.phase}'=Bound pvc/data --timeout=60s >/dev/null
[ "$(k get pvc data -o jsonpath='{.spec.volumeName}')" = "$NS-data" ]
up
pvc spare | k apply -f - >/dev/null; cure unused-claim
sleep 1; k patch secret db -p '{"stringData": {"DB_PASSWORD": "rotated-by-hand"}}' >/dev/null; found only-copy

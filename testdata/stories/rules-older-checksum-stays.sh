# A release has the plain checksum. It stays while nothing else restarts the pods, and goes when something does.
checksum() { k get deployment web -o jsonpath='{.spec.template.metadata.annotations.unclobber/env-checksum}'; }
IMAGE='example.test/app:{{ .Values.tag }}' deployment web 'env: [{name: DB_PASSWORD, value: spring-2024}]' | chart
echo 'env: [{lift: [DB_PASSWORD], checksum: plain}]' >unclobber.yaml
up --set tag=1; older=$(checksum); [ ${#older} = 64 ]
echo 'env: [{lift: [DB_PASSWORD]}]' >unclobber.yaml
up --set tag=1; [ "$(checksum)" = "$older" ]
up --set tag=2; [ "$(checksum)" = 0 ]

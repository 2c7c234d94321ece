# One refusal has a cure, and one needs a decision. The script does nothing, so it leaves no workload deleted.
IMAGE='postgres:{{ .Values.major }}' stateful_set db 'env: [{name: PGDATA, value: /data/pg}]' | sed 's/1Gi/{{ .Values.size }}/' | chart
plain --set major=16,size=1Gi; bind data-db-0
exits 1 up --set major=17,size=2Gi --diff-only=script; mv out cure.sh; shellcheck cure.sh
exits 1 bash cure.sh 2>out; grep -q data-version out
[ "$(k get statefulset/db pvc/data-db-0 -o jsonpath='{..requests.storage}')" = '1Gi 1Gi' ]

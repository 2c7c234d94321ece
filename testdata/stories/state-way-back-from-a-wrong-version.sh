# Plain Helm has put PostgreSQL 17 on the files of 16. Going back is the cure, but going further back is not.
IMAGE='postgres:{{ .Values.major }}' stateful_set db 'env: [{name: PGDATA, value: /data/pg}]' | chart
plain --set major=16; bind data-db-0
refused up --set major=15
plain --set major=17
until [ "$(k get controllerrevisions -o name | wc -l)" = 2 ]; do sleep 0.2; done
refused up --set major=15
u helm rollback r 1 -n "$NS" --strict

# The mount stays, but PGDATA names another folder, so PostgreSQL would start empty.
database() { IMAGE=postgres:16 stateful_set db "env: [{name: PGDATA, value: $1}]" | chart; }
database /data/one; plain; bind data-db-0
database /data/two
refused up
grep -q 'moved-mount.*PGDATA would change from /data/one to /data/two' out
database /data/one/
up

# `helm template` is piped into the filter, so nothing shows that the password is generated. The database keeps it all the same.
# helm: helm
{ a_secret db <<<'DB_PASSWORD: {{ randAlphaNum 16 }}'; stateful_set db 'envFrom: [{secretRef: {name: db}}]'; } | chart
helm template r c | tee first.yaml | k apply -f - >/dev/null; bind data-db-0
filter() { u --context local -n "$NS" --applier kubectl "$@"; }
filter first.yaml
helm template r c >next.yaml
refused filter next.yaml
filter --allow regenerated-value=Secret/db next.yaml

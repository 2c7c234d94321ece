# Helm 3 hides Secrets from its post-renderer under --hide-secret. That is no deletion.
# helm: helm3
{ echo 'a: b' | a_secret s; deployment web 'envFrom: [{secretRef: {name: s}}]'; } | chart; plain
up --dry-run=server --hide-secret; up --diff-only --hide-secret; lacks still-in-use out

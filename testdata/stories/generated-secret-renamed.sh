# The Secret with a generated password gets a new name. The workload mounts it, and imports another.
{ a_secret '"file-{{ .Values.n }}"' <<<'password: {{ randAlphaNum 16 }}'; a_secret '"env-{{ .Values.n }}"' <<<'TOKEN: {{ uuidv4 }}'
  deployment web 'envFrom: [{secretRef: {name: "env-{{ .Values.n }}"}}], volumeMounts: [{name: s, mountPath: /run/s}]' \
    'volumes: [{name: s, secret: {secretName: "file-{{ .Values.n }}"}}]'; } | chart
plain --set n=old; password=$(secret file-old password) token=$(secret env-old TOKEN)
up --set n=new
[ "$(secret file-new password) $(secret env-new TOKEN)" = "$password $token" ]
[ "$(grep -c '^note\[regenerated-value\]' out)" = 2 ]

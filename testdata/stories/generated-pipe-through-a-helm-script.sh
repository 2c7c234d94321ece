# Helm is a shell script, which uses the low file descriptors for itself.
a_secret s <<<'password: {{ .Values.password | default (randAlphaNum 16) }}' | chart
plain --set password=the-old-password
printf '#!/usr/bin/env bash\nexec %q "$@" 3</dev/null 4<&3 5<&3 6<&3 7<&3 8<&3 9<&3\n' "$HELM_BIN" >helm-script
chmod +x helm-script
HELM_BIN=$PWD/helm-script up --set-file password=<(printf the-new-password)
[ "$(secret s password)" = the-new-password ]

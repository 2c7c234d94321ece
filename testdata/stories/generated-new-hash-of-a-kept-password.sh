# A new chart version adds hashes of a generated password. They are hashes of the password that stays.
{ echo '{{- $p := randAlphaNum 16 }}'; a_secret s <<'T'; } | chart
password: {{ $p }}
{{- if .Values.more }}
sha1: {{ sha1sum $p | quote }}
htpasswd: {{ htpasswd "admin" $p | quote }}
{{- end }}
T
plain; password=$(secret s password)
up --set more=true
[ "$(secret s password) $(secret s sha1)  -" = "$password $(printf %s "$password" | sha1sum)" ]
hash=$(secret s htpasswd)
# The live hash stays only if it verifies the password.
up --set more=true; [ "$(secret s htpasswd)" = "$hash" ]

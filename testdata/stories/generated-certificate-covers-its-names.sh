# A certificate stays when the chart asks for fewer names, and is renewed when it asks for a new one.
{ echo '{{- $cert := genSelfSignedCert "web" nil .Values.names 365 }}'; a_secret s <<<$'tls.crt: {{ quote $cert.Cert }}\ntls.key: {{ quote $cert.Key }}'; } | chart
pair() { secret s tls.crt; secret s tls.key; }
plain --set 'names={a.test,b.test}'; before=$(pair) key=$(secret s tls.key)
up --set 'names={a.test}'; [ "$(pair)" = "$before" ]
up --set 'names={a.test,c.test}'; [ "$(secret s tls.key)" != "$key" ]
secret s tls.crt | openssl x509 -noout -checkhost c.test | grep -q 'does match'

# A value came from a Secret that has changed since, or that the release no longer reads. Neither side of the diff shows it.
# helm: helm
serve helm.toolkit.fluxcd.io v2 HelmRelease; checkout
deployment web 'args: [--code, "{{ (index .Values.hosts 0).name }}"]' | chart; plain --set 'hosts[0].name=CANARY-of-last-week'
from='valuesFrom: [{kind: Secret, name: values, valuesKey: name, targetPath: "hosts[0].name"}]'
k create secret generic values --from-literal=name="'CANARY-of-today'" >/dev/null
helm_release "$from" | tee app.yaml | released
exits 4 gate --detailed-exitcode; lacks CANARY out
helm_release 'values: {hosts: [{name: plain}]}' >app.yaml
exits 4 gate --detailed-exitcode; lacks CANARY out

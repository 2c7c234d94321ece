# Three workloads read one ConfigMap. Adopting the rule restarts none, and a change restarts only those that need it.
{ config_map settings 'a: "{{ .Values.a }}", b: same'
  deployment by-key 'env: [{name: B, valueFrom: {configMapKeyRef: {name: settings, key: b}}}]'
  deployment by-file 'volumeMounts: [{name: s, mountPath: /etc/a, subPath: a}]' 'volumes: [{name: s, configMap: {name: settings}}]'
  deployment by-folder 'volumeMounts: [{name: s, mountPath: /etc/s}]' 'volumes: [{name: s, configMap: {name: settings}}]'; } | chart
generations() { k get deployment by-key by-file by-folder -o jsonpath='{.items[*].metadata.generation}'; }
plain --set a=one
up --set a=two --diff-only; grep -q '^note\[stale-pods\].*by-file' out; lacks 'stale-pods.*by-(key|folder)' out
up --restart-on-change --set a=one; [ "$(generations)" = '1 1 1' ]
up --restart-on-change --set a=two --strict; [ "$(generations)" = '1 2 1' ]; lacks stale-pods out
up --restart-on-change --set a=two; [ "$(generations)" = '1 2 1' ]

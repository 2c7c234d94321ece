# The second render fails, or is of other values. Either is exit 3, and nothing is printed or applied.
{ a_secret s <<<'password: {{ randAlphaNum 16 }}'; echo '{{ if .Values.more }}'; config_map more; echo '{{ end }}'; } | chart
plain
printf '#!/bin/sh\ncase "$*" in *--dry-run*) exit 1;; esac\nexec %s "$@"\n' "$HELM_BIN" >flaky; chmod +x flaky
HELM_BIN=$PWD/flaky exits 3 up
"$HELM_BIN" template r c >first.yaml; "$HELM_BIN" template r c --set more=true >second.yaml
exits 3 live first.yaml --second-render second.yaml --applier kubectl
grep -q 'only one of them has ConfigMap' out
lacks '^kind:' out

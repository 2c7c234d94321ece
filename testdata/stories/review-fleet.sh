# helmfile gives one report for all releases, with no diff plugin. An error never reads as "has changes".
# helm: helm
config_map '"{{ .Release.Name }}"' 'a: "{{ .Values.a }}"' | chart
unclobber install helmfile bin >/dev/null; export PATH=$PWD/bin:$PATH
fleet() { printf 'helmBinary: unclobber-helm\nreleases:\n'; printf -- "- {name: %s, namespace: $NS, chart: ./c, values: [{a: $1}]}\n" one two; }
review() { helmfile diff --detailed-exitcode --diff-args="--diff-only=markdown ${1:-}" >out 2>log; }
fleet old >helmfile.yaml; helmfile sync >/dev/null 2>&1; review
fleet new >helmfile.yaml; exits 2 review; [ "$(grep -c 'old → new' out)" = 2 ]
exits 1 review --config=missing.yaml

# An uninstall would delete a Secret that another workload needs. Only a mark in the stored manifest keeps it.
a_secret shared <<<'token: abc' | chart
up
deployment outsider 'envFrom: [{secretRef: {name: shared}}]' | k apply -f -
refused u helm uninstall r -n "$NS" --strict
grep -q 'still-in-use' out
lacks 'annotate' out
sed -n 's/.*`\(protect: .*\)`.*/\1/p' out >rule.yaml
[ -s rule.yaml ]
up -c rule.yaml
u helm uninstall r -n "$NS" --strict
[ "$(secret shared token)" = abc ]

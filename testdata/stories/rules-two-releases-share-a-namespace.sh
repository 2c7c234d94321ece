# One policy with `create` meets a namespace that is older. One pasted command serves both of its releases.
config_map '"{{ .Release.Name }}"' | chart; plain
echo 'namespaces: [{ofRelease: true, create: true, labels: {mesh: "on"}, annotations: {team: "a b"}}]' >unclobber.yaml
refused up
eval "$(sed -n 's/.*set them once: `\(.*\)`$/\1/p' out)" >/dev/null
up --strict; u helm install other c -n "$NS" --strict
[ "$(kubectl get namespace "$NS" -o jsonpath='{.metadata.annotations.team}')" = 'a b' ]
live audit; lacks unapplied-rule out

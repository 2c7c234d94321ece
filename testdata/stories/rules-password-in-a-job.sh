# A new Job has its password lifted, and can be deployed again. One that exists cannot change, so it is refused.
job() {
  printf -- '---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: %s}\n' "$1"
  echo 'spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: x, env: [{name: PASSWORD, value: plum-tree-42}]}]}}}'
}
job old | chart; plain
refused up --lift-env PASSWORD; grep -q '^error\[env-in-job\]' out
echo 'env: [{lift: [PASSWORD]}]' >unclobber.yaml
live audit; grep -q 'unapplied-rule' out; lacks plum-tree-42 out
job new | chart; up --strict; up --strict
k get job new -o yaml >job.yaml; lacks plum-tree-42 job.yaml

# Kubeconfigs as kubectl takes them: a blank token beside a login command, and a group with commas. A server with no scheme gets a message.
# helm: helm
config_map c | chart
printf '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}' "$(yq '.users[0].user.token' "$KUBECONFIG")" >credential
yq '.users[0].user = {"token": "", "exec": {"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": "cat", "args": ["credential"]}}' "$KUBECONFIG" >kubeconfig
live check --kubeconfig kubeconfig --applier kubectl c/templates

k create rolebinding ldap --clusterrole cluster-admin --group 'cn=ops,dc=example' >/dev/null
up --kube-as-user someone --kube-as-group 'cn=ops,dc=example'

yq '.clusters[0].cluster.server |= sub("https://", "")' "$KUBECONFIG" >kubeconfig
exits 3 live check --kubeconfig kubeconfig --applier kubectl c/templates; grep -q 'https://' out

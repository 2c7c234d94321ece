# A chart fails, and quotes a password from its values. No message of ours repeats it, and no temporary file stays.
# helm: helm
echo '{{ fail (printf "cannot use %s" .Values.auth.password) }}' | chart
printf 'auth: {password: plum-tree-42}\n' >c/mine.yaml
mkdir tmp; export TMPDIR=$PWD/tmp
exits 2 up -f c/mine.yaml --diff-only
grep -q 'cannot use' out; lacks plum-tree-42 out
export ARGOCD_APP_NAME=shop ARGOCD_APP_NAMESPACE=$NS ARGOCD_APP_SOURCE_PATH=c
export ARGOCD_APP_PARAMETERS='[{"name": "value-files", "array": ["mine.yaml"]}, {"name": "protect", "string": "true"}]'
(cd c; exits 2 unclobber argocd generate) 2>out
grep -q 'cannot use' out; lacks plum-tree-42 out
[ -z "$(ls -A tmp)" ]

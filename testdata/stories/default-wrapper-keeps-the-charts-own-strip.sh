# Only Helm's own cut is undone. A chart's `|-` stays, and a generated value is still kept.
# helm: helm
files() { printf -- '---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: %s\nstringData:\n  file: %s\n    %s\n' "$@"; }
{ files stripped '|-' one; files whole '|' 'key={{ randAlphaNum 16 }}'; files folded '>' two; } | chart
up; secret whole file >first.txt
up --set again=true
[ "$(secret stripped file | wc -l) $(secret whole file | wc -l) $(secret folded file | wc -l)" = '0 1 1' ]
secret whole file | cmp - first.txt
unclobber helm template r c --protect --allow-unmatched | yq -e 'select(.metadata.name == "folded") | .stringData.file == "two\n"' >/dev/null

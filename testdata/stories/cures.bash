# For the stories that follow the advice of an audit.
# found ID: whether an audit of the namespace has that finding. cure ID: runs the commands that it prints.
found() { live audit -o json; yq -pj -oy -e ".findings[] | select(.id == \"$1\")" out >/dev/null 2>&1; }
cure() {
  found "$1"
  yq -pj -oy ".findings[] | select(.id == \"$1\") | .advice[]" out | sed -n 's/.*: `\(.*\)`$/\1/p' >cure.sh
  [ -s cure.sh ]; bash -e cure.sh >/dev/null
  for _ in $(seq 60); do found "$1" || return 0; sleep 0.5; done; false
}

# by_script COMMAND: the command is refused, its script is clean and runs twice, and the command then passes.
by_script() {
  refused "$@"
  exits 1 "$@" --diff-only=script; mv out cure.sh
  shellcheck cure.sh; bash cure.sh >out 2>&1; bash cure.sh >out 2>&1
  "$@"
}

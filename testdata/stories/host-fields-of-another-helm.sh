# A server-side release takes over an object that Helm 3 wrote for another release. Helm 4 meets a conflict there.
# helm: helm
config_map shared 'a: old' | chart other; helm3 install other other -n "$NS" >/dev/null
config_map c | chart; plain
{ config_map c; config_map shared 'a: new'; } | chart
refused up --take-ownership; grep -q conflict out
up --take-ownership --force-conflicts

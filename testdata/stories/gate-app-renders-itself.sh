# A chart renders two apps of itself. The gate stops, and does not pass.
# helm: helm
checkout; config_map c >other.yaml; commit other.yaml
for side in a b; do application "$side" c | sed "s/name: $NS-$side,/name: '{{ .Release.Name }}$side',/"; done | chart
application root c >app.yaml
exits 3 u diff --base HEAD --app app.yaml; grep -q 'renders itself' out

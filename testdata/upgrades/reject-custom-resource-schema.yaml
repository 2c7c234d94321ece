# A custom resource breaks a pattern in its CRD's schema.
# needs: server
# appliers: server-side helm
# crds: monitoring.coreos.com_prometheusrules
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: alerts}
spec: {groups: [{name: app, rules: [{alert: Down, expr: up == 0, for: 5m}]}]}
# ==== upgrade to ====
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {name: alerts}
spec: {groups: [{name: app, rules: [{alert: Down, expr: up == 0, for: 5 minutes}]}]}

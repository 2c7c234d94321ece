# A manifest gains a misspelt field, which Helm 3 lets the server drop.
# validate: strict
# harms: kubectl server-side helm-server-side
# needs: server
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
# ==== upgrade to ====
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
imutable: true

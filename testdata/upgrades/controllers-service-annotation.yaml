# A controller's service annotation.
# appliers: kubectl server-side replace helm helm-server-side
# meanwhile: k annotate service db pool=north --field-manager metallb
# holds: [ "$(k get service/db -o jsonpath='{.metadata.annotations.pool}')" = north ]
# harms: replace
# finds: lost-metadata
# refuses: none
apiVersion: v1
kind: Service
metadata: {name: db}
spec:
  ports:
    - {port: 80}
# ==== upgrade to ====
apiVersion: v1
kind: Service
metadata: {name: db}
spec:
  ports:
    - {port: 80}
  selector: {app: db}

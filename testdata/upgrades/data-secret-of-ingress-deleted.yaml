# A TLS Secret leaves the render while an Ingress that stays names it.
# finds: still-in-use
# appliers: helm helm-server-side
# holds: alive secret/tls
apiVersion: v1
kind: Secret
metadata: {name: tls}
stringData: {token: not-a-real-token}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  tls: [{hosts: [a.example.test], secretName: tls}]
  defaultBackend: {service: {name: web, port: {number: 80}}}
# ==== upgrade to ====
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  tls: [{hosts: [a.example.test], secretName: tls}]
  defaultBackend: {service: {name: web, port: {number: 80}}}

# A quota is raised for the Service that the same upgrade adds.
# appliers: helm
# meanwhile: k wait --for=jsonpath={.status.hard.services}=0 quota/storage --timeout 3m
apiVersion: v1
kind: ResourceQuota
metadata: {name: storage}
spec: {hard: {services: "0"}}
# ==== upgrade to ====
apiVersion: v1
kind: ResourceQuota
metadata: {name: storage}
spec: {hard: {services: "1"}}
---
apiVersion: v1
kind: Service
metadata: {name: web, annotations: {helm.sh/hook: post-upgrade}}
spec: {ports: [{port: 80}]}

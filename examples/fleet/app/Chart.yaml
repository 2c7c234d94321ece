apiVersion: v2
name: app
version: 0.1.0

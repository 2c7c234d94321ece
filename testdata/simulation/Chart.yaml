apiVersion: v2
name: simulation
version: 0.1.0

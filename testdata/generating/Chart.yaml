apiVersion: v2
name: generating
description: Makes its passwords and certificates anew at each render
version: 0.1.0

persistence: true
ownNamespace: true

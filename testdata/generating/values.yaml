password: ""
registryPassword: hush-fixed
host: db.example.test
dnsName: hook.example.test
days: 365
immutable: false
migration: false

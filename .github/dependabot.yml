version: 2
updates:
  - package-ecosystem: cargo
    directories: [/, /fuzz]
    schedule: {interval: weekly}
    cooldown: {default-days: 7}
    groups:
      compatible: {update-types: [minor, patch]}
  - package-ecosystem: github-actions
    directory: /
    schedule: {interval: weekly}
    cooldown: {default-days: 7}
  - package-ecosystem: docker
    directory: /plugins/argocd
    schedule: {interval: weekly}

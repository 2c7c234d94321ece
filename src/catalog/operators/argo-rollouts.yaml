# Argo Rollouts
- group: argoproj.io
  kind: Rollout
  pods:
    - template: spec.template

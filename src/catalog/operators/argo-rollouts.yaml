# Argo Rollouts
- group: argoproj.io
  kind: Rollout
  source: commit 9f8d111d8 of 2026-08-17
  pods:
    - template: spec.template

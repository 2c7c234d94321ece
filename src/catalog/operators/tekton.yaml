# Tekton
# Each run gets claims of its own.
- group: tekton.dev
  kind: PipelineRun
  source: commit 3ee1745ae of 2026-08-20
  temporary: [spec]
- group: tekton.dev
  kind: TaskRun
  source: commit 3ee1745ae of 2026-08-20
  temporary: [spec]
- group: tekton.dev
  kind: CustomRun
  source: commit 3ee1745ae of 2026-08-20
  temporary: [spec]

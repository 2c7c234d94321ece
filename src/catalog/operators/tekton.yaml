# Tekton
# Each run gets claims of its own.
- group: tekton.dev
  kind: PipelineRun
  temporary: [spec]
- group: tekton.dev
  kind: TaskRun
  temporary: [spec]
- group: tekton.dev
  kind: CustomRun
  temporary: [spec]

# Argo Workflows
# Each run gets claims of its own.
- group: argoproj.io
  kind: Workflow
  source: commit f016ad89e of 2026-08-21
  temporary: [spec]
- group: argoproj.io
  kind: WorkflowTemplate
  source: commit f016ad89e of 2026-08-21
  temporary: [spec]
- group: argoproj.io
  kind: ClusterWorkflowTemplate
  source: commit f016ad89e of 2026-08-21
  temporary: [spec]
- group: argoproj.io
  kind: CronWorkflow
  source: commit f016ad89e of 2026-08-21
  temporary: [spec]

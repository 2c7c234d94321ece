# Argo Workflows
# Each run gets claims of its own.
- group: argoproj.io
  kind: Workflow
  temporary: [spec]
- group: argoproj.io
  kind: WorkflowTemplate
  temporary: [spec]
- group: argoproj.io
  kind: ClusterWorkflowTemplate
  temporary: [spec]
- group: argoproj.io
  kind: CronWorkflow
  temporary: [spec]

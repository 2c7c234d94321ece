# Testkube
# A class is what asks for the volume, so only a class that is there is replaced.
- group: tests.testkube.io
  kind: Test
  source: the CRD alone
  temporary: [spec]
  claims:
    - class: spec.executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: [spec.executionRequest.artifactRequest.storageClassName]
- group: tests.testkube.io
  kind: TestExecution
  source: the CRD alone
  temporary: [spec]
  claims:
    - class: spec.executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: [spec.executionRequest.artifactRequest.storageClassName]
- group: testworkflows.testkube.io
  kind: TestWorkflow
  source: the CRD alone
  temporary: [spec]
  claims:
    - class: spec.setup[].execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.setup[].execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.setup[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.setup[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.steps[].execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.steps[].execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.steps[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.steps[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.after[].execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.after[].execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.after[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.after[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName"]
- group: testworkflows.testkube.io
  kind: TestWorkflowTemplate
  source: the CRD alone
  temporary: [spec]
  claims:
    - class: spec.setup[].execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.setup[].execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.setup[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.setup[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.steps[].execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.steps[].execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.steps[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.steps[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.after[].execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.after[].execute.tests[].executionRequest.artifactRequest.storageClassName"]
    - class: spec.after[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName
      name: artifacts
      when: ["spec.after[].parallel.execute.tests[].executionRequest.artifactRequest.storageClassName"]

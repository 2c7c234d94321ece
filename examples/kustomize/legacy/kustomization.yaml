resources: [../base]
transformers: [unclobber.yaml]

# A failed upgrade that uninstalls is refused. `upgrade.crds` makes Flux update a chart's CRDs.
# helm: helm
serve helm.toolkit.fluxcd.io v2 HelmRelease; checkout
{ config_map c 'a: "{{ .Values.a }}"'; pvc data; } | chart; mkdir c/crds; crd "$NS.example.test" v1 Widget >c/crds/all.yaml
plain; helm_release | released
helm_release 'values: {a: 1}, upgrade: {force: true, remediation: {retries: 3}}' >app.yaml; gate
helm_release 'values: {a: 1}, upgrade: {remediation: {retries: 3, strategy: uninstall}}' >app.yaml; refused gate; grep -q 'if this upgrade fails' out
crd "$NS.example.test" v2 Widget >c/crds/all.yaml
helm_release 'values: {a: 1}' >app.yaml; gate
helm_release 'values: {a: 1}, upgrade: {crds: CreateReplace}' >app.yaml; refused gate; grep -q CustomResourceDefinition out

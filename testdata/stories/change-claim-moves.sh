# A PVC and a ConfigMap move to another Kustomization. Only `dependsOn` makes that safe for the PVC.
# helm: helm
checkout; mkdir old new; { kustomization old; kustomization new; } >app.yaml
{ pvc data; config_map c; deployment web 'envFrom: [{configMapRef: {name: c}}]'; } >old/all.yaml; config_map d >new/all.yaml; commit .
{ pvc data; deployment web 'envFrom: [{configMapRef: {name: c}}]'; } >old/all.yaml; config_map c >>new/all.yaml
u diff --base HEAD --app app.yaml
deployment web 'envFrom: [{configMapRef: {name: c}}]' >old/all.yaml; pvc data >>new/all.yaml
refused u diff --base HEAD --app app.yaml; grep -q 'it moves to Kustomization' out
{ kustomization old 'dependsOn: [{name: new}]'; kustomization new; } >app.yaml
u diff --base HEAD --app app.yaml

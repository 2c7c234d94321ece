# `--protect` is passed once, as `audit` advises. The next upgrade does not take the marks away in silence.
policy() { k get pvc data -o jsonpath='{.metadata.annotations.helm\.sh/resource-policy}'; }
pvc data | chart; up --protect
up; grep -q '^warning\[lost-protection\]' out; [ "$(policy)" = keep ]
up --allow lost-protection=PersistentVolumeClaim/data; [ -z "$(policy)" ]

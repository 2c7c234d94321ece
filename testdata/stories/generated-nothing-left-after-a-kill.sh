# Helm and unclobber are killed while Helm runs. No file is left with the values that came from a pipe.
a_secret s <<<'password: {{ .Values.password }}' | chart
printf '#!/bin/sh\ncase "$1" in upgrade) kill -KILL $PPID; exit 1;; esac\nexec %s "$@"\n' "$HELM_BIN" >killer; chmod +x killer
mkdir tmp
TMPDIR=$PWD/tmp HELM_BIN=$PWD/killer exits 137 up -f <(echo 'password: hush-piped')
[ -n "$(ls tmp)" ]
lacks hush-piped < <(find tmp -type f -exec cat {} +)

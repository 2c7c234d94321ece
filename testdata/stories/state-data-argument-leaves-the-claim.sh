# An image that no table knows gets another folder for its data, which is on no claim. Its logs may move.
# helm: helm
stateful_set app 'args: ["--storage.path={{ .Values.data }}", "--log-dir={{ .Values.logs }}"]' | chart
plain --set data=/data/rows,logs=/data/logs; bind data-app-0
up --strict --set data=/data/rows,logs=/tmp/logs
refused up --set data=/var/lib/app,logs=/tmp/logs

name: diff
version: 9.0.0
command: $HELM_PLUGIN_DIR/run

name: unclobber
description: Shows what a pull request would do to your Argo CD or Flux apps, and fails if it would lose data
branding: {icon: shield, color: green}

inputs:
  app:
    description: The files or folders with your Argo CD or Flux resources, one on each line
    required: true
  args:
    description: More flags for `unclobber diff`, quoted as in a shell. Nothing in them is expanded
  name:
    description: Tells the comments apart, if one pull request runs this action several times
    default: unclobber
  version:
    description: The tag of the release to install. The default is the version of this action
  sha256:
    description: The checksum that the archive must have. The default is the one in the release's SHA256SUMS
  token:
    description: "A token with `pull-requests: write`, for the comment. If it is empty, there is no comment"
    default: ${{ github.token }}

outputs:
  exit-code:
    description: The exit code of `unclobber diff`
    value: ${{ steps.gate.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      run: python3 -I "$GITHUB_ACTION_PATH/plugins/github/gate.py"
      env:
        INPUT_APP: ${{ inputs.app }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_TOKEN: ${{ inputs.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

name: Touchpaper
description: Checks Bottlerocket user data, and says what a pull request does to running nodes

inputs:
  args:
    description: Paths and flags for `touchpaper check`, separated by white space
    default: ""
  base:
    description: A git revision to compare with, such as HEAD^ after a checkout of depth 2. Without one, nothing is compared
    default: ""
  diff-args:
    description: A path and flags for `touchpaper diff`, separated by white space
    default: ""
  comment:
    description: "Whether to keep the comparison in one comment on the pull request. It needs `pull-requests: write`"
    default: "false"
  token:
    description: The token with which the release is downloaded and the comment is written
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install touchpaper
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/install"
      env:
        GH_TOKEN: ${{ inputs.token }}
    - name: Check Bottlerocket user data
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/check"
      env:
        ARGUMENTS: ${{ inputs.args }}
    - name: Say what the change does to running nodes
      if: ${{ !cancelled() && steps.install.outcome == 'success' && inputs.base != '' }}
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/diff"
      env:
        ARGUMENTS: ${{ inputs.diff-args }}
        BASE: ${{ inputs.base }}
        PULL_REQUEST: ${{ inputs.comment == 'true' && github.event.pull_request.number || '' }}
        GH_TOKEN: ${{ inputs.token }}

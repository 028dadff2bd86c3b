name: Set up pmufs
description: Install pmufs, and let it use a Linux runner's user namespaces and perf events.
inputs:
  bundle:
    description: >
      The path of an archive that "./dev bundle" made. Without one, pmufs is built from the
      action's own source, which needs a Debian or Ubuntu runner.
    default: ''
  prepare:
    description: Set this to false to leave the runner's sysctls as they are.
    default: 'true'
outputs:
  prefix:
    description: The directory that holds bin/pmufs.
    value: ${{ steps.install.outputs.prefix }}
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/github-action"'
      env:
        INPUT_BUNDLE: ${{ inputs.bundle }}
        INPUT_PREPARE: ${{ inputs.prepare }}

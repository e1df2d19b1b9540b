name: decisis check
description: Check a repository's decisions, and sum up what a pull request does to them.

inputs:
  paths:
    description: The files and folders to check, one a line. By default, what decisis.toml names.
    default: ""
  since:
    description: The git ref to compare with. By default, the base of the pull request.
    default: ""
  strict:
    description: Whether warnings fail the check too, "true" or "false".
    default: "false"
  fail-on-loosening:
    description: Whether a loosening of decisis.toml fails the check, "true" or "false".
    default: "false"
  working-directory:
    description: The folder of the project.
    default: .

outputs:
  comment-file:
    description: A file that holds the summary as Markdown, ready to be posted as a comment.
    value: ${{ steps.check.outputs.comment-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install decisis
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/decisis"
        "$RUNNER_TEMP/decisis/bin/pip" install --quiet \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - id: check
      name: Check the decisions
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, so that none is ever run as part of it.
      env:
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since || github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        STRICT: ${{ inputs.strict }}
        FAIL_ON_LOOSENING: ${{ inputs.fail-on-loosening }}
      run: |
        for value in "$STRICT" "$FAIL_ON_LOOSENING"; do
          if [[ $value != true && $value != false ]]; then
            echo '::error::strict and fail-on-loosening are each "true" or "false".'
            exit 2
          fi
        done
        check=("$RUNNER_TEMP/decisis/bin/decisis" check)
        if [[ -n $SINCE ]]; then check+=("--since=$SINCE"); fi
        if [[ $STRICT == true ]]; then check+=(--strict); fi
        if [[ $FAIL_ON_LOOSENING == true && -n $SINCE ]]; then check+=(--fail-on-loosening); fi
        while IFS= read -r path; do
          if [[ -n $path ]]; then check+=("--from=$path"); fi
        done <<<"$PATHS"

        status=0
        "${check[@]}" --format github || status=$?
        comment=$(mktemp "$RUNNER_TEMP/decisis-comment.XXXXXX")
        if ((status > 1)); then
          echo "### Decisions: not checked. The job's log says why." >"$comment"
        else
          "${check[@]}" --format markdown >"$comment" 2>/dev/null || true
        fi
        cat "$comment" >>"$GITHUB_STEP_SUMMARY"
        echo "comment-file=$comment" >>"$GITHUB_OUTPUT"
        exit "$status"

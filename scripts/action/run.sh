#!/usr/bin/env bash
# Runs the binary, with Codex if this job will call a model.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$ACTION_PATH/scripts/lib.sh"
binary=$COUNCIL_FOLDER/council-action

# Collecting shards calls none. Whether a comment does depends on who wrote it and on the pull request, which the binary looks up.
calls_a_model() {
  [[ -z ${INPUT_COLLECT:-} ]] && { [[ ${ANSWERS_COMMENT:-} != true ]] || "$binary" action --will-review; }
}

if calls_a_model; then
  version=${CODEX_VERSION:-$(pinned_codex)}
  [[ $version =~ ^[0-9A-Za-z][0-9A-Za-z.+-]*$ ]] || refuse "codex-version must be a version, such as $(pinned_codex)." 2
  folder=$RUNNER_TEMP/council-action/codex-$version
  (
    unset "${!INPUT_@}" # npm has no use for the key or the tokens
    exec bash "$ACTION_PATH/scripts/action/codex.sh" "$version" "$folder"
  )
  if [[ -d $folder/node_modules/.bin ]]; then
    PATH=$folder/node_modules/.bin:$PATH
  fi
fi

exec "$binary" action

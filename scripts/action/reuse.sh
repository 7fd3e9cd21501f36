#!/usr/bin/env bash
# Names the folder of responses, and the keys of those and of a scan's ledger in the Actions cache.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$ACTION_PATH/scripts/lib.sh"

folder=${CACHE_DIR:-$RUNNER_TEMP/council-action/responses}
[[ $folder == [Nn][Oo][Nn][Ee] ]] && exit
[[ $folder != *$'\n'* ]] || refuse "cache-dir must be one line." 2
folder=${folder/#\~\//$HOME/}
[[ $folder == /* ]] || folder=$PWD/${folder#./}

# Files that one push planted must not come back from the cache, untracked, in the next.
checkout=$(git rev-parse --show-toplevel 2>/dev/null || pwd)
inside=${folder#"$checkout"/}
if [[ $inside != "$folder" && $inside != ../* && -n $(git -C "$checkout" ls-files -- "${inside%%/*}" 2>/dev/null) ]]; then
  echo "::warning title=council-action::cache-dir lies among the repository's files, so it is not cached. Choose a folder outside the checkout."
  exit
fi

mkdir -p "$folder"
folder=$(cd "$folder" && pwd) # the cache refuses a path with ..
output folder "$folder"

# name_entry OUTPUT_PREFIX KIND SCOPE. A cache entry cannot be replaced, so each run saves its own and restores the newest.
name_entry() {
  local digest prefix
  digest=$(printf '%s' "$3" | sha256)
  prefix=council-$2-${digest:0:16}-
  output "$1prefix" "$prefix"
  output "$1key" "$prefix$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT-$RANDOM"
}

if [[ -z ${COLLECT:-} ]]; then
  name_entry "" responses "$SCOPE"
fi
case ${GITHUB_EVENT_NAME:-} in
  schedule | workflow_dispatch | push) name_entry scan- scan "$SCAN_SCOPE" ;;
esac

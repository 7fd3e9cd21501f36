#!/usr/bin/env bash
# Names the folder of responses, and its key in the Actions cache.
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
digest=$(printf '%s' "$SCOPE" | sha256)
prefix=council-responses-${digest:0:16}-
output folder "$folder"
output prefix "$prefix"
# A cache entry cannot be replaced, so each run saves its own and restores the newest.
output key "$prefix$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT-$RANDOM"

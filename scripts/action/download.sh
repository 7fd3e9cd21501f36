#!/usr/bin/env bash
# Downloads the binary of a released ref. For any other ref, it names the build that is needed.
set -euo pipefail
if [[ $RUNNER_OS == Windows ]]; then
  echo "::error title=council-action::Windows runners are not supported. Use runs-on: ubuntu-24.04, which can review any project."
  exit 2
fi
# shellcheck source=scripts/lib.sh
source "$ACTION_PATH/scripts/lib.sh"

os=$(uname -s | tr '[:upper:]' '[:lower:]')
case $(uname -m) in
x86_64) arch=amd64 ;;
aarch64 | arm64) arch=arm64 ;;
*) refuse "Codex needs an x64 or ARM64 runner." 2 ;;
esac

if [[ $ACTION_REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]]; then
  folder=$(mktemp -d "$RUNNER_TEMP/council-action.XXXXXX")
  archive=council-action_${os}_$arch.tar.gz
  get() {
    curl --fail --silent --show-error --location --retry 3 --max-time 120 --output "$folder/$1" \
      "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$1"
  }
  # A private Enterprise Server answers with its sign-in page.
  if get checksums.txt && grep -qF "  $archive" "$folder/checksums.txt" && get "$archive"; then
    grep -qxF "$(sha256 <"$folder/$archive")  $archive" "$folder/checksums.txt" ||
      refuse "$archive of $ACTION_REF does not match its checksum, so it was not run. Re-run, and report it if it happens again."
    tar -xzf "$folder/$archive" -C "$folder" council-action
    output folder "$folder"
    exit
  fi
  echo "The release $ACTION_REF could not be downloaded, so it is built from source."
fi

digest=$(cd "$root" && find go.mod go.sum scripts annotate ci cmd delegate internal scorecard -type f -print0 |
  LC_ALL=C sort -z | xargs -0 cat | sha256)
version=source-${digest:0:16}
output version "$version"
output folder "$RUNNER_TEMP/council-action/$version"
output build-key "council-action-$os-$arch-$version"

#!/usr/bin/env bash
# Usage: dist.sh VERSION FOLDER OS/ARCH...
# Writes one archive for each platform, and checksums.txt.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/lib.sh"

version=$1 folder=$2
shift 2
stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
mkdir -p "$folder"
cp "$root/LICENSE" "$stage"
: >"$folder/checksums.txt"
for platform; do
  archive=council-action_${platform/\//_}.tar.gz
  GOOS=${platform%/*} GOARCH=${platform#*/} compile "$version" "$stage/council-action"
  tar -czf "$folder/$archive" -C "$stage" council-action LICENSE
  echo "$(sha256 <"$folder/$archive")  $archive" | tee -a "$folder/checksums.txt"
done

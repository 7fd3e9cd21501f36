#!/usr/bin/env bash
# Builds the binary unless the cache had it. setup-go would change Go for the caller's later steps, so it is not used.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$ACTION_PATH/scripts/lib.sh"
[[ -x $FOLDER/council-action ]] && exit

if ! command -v go >/dev/null; then
  for candidate in "${RUNNER_TOOL_CACHE:-/nonexistent}"/go/*/*/bin; do PATH=$candidate:$PATH; done
fi
command -v go >/dev/null ||
  refuse "This ref is built from source, and the runner has no Go 1.21 or later. Use a released version, or add actions/setup-go before this step."

unset GOOS GOARCH GOROOT
# An older Go fetches the one that go.mod asks for.
export GOTOOLCHAIN=auto GOFLAGS=-modcacherw
export GOCACHE=${GOCACHE:-$RUNNER_TEMP/council-action/go-build} GOMODCACHE=${GOMODCACHE:-$RUNNER_TEMP/council-action/go-mod}
compile "$VERSION" "$FOLDER/council-action"
output built true

# shellcheck shell=bash
# What the other scripts share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# sha256 prints the digest of its input.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# compile VERSION FILE builds the binary the way a release has it.
compile() {
  CGO_ENABLED=0 GOWORK=off go -C "$root" build -trimpath -buildvcs=false \
    -ldflags "-s -w -X main.release=$1" -o "$2" ./cmd/council-action
}

# install_codex VERSION FOLDER runs npm in FOLDER, so that no .npmrc of a checkout applies.
install_codex() {
  mkdir -p "$2"
  (cd "$2" && npm install --prefix . --no-audit --no-fund --ignore-scripts --loglevel=error "@openai/codex@$1")
}

pinned_codex() { tr -d '[:space:]' <"$root/internal/codex/VERSION"; }

output() { printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"; }

refuse() {
  echo "::error title=council-action::$1"
  exit "${2:-3}"
}

#!/usr/bin/env bash
# Installs Codex in a private folder, and lets its sandbox start. What fails here becomes a gap in the review.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$ACTION_PATH/scripts/lib.sh"

version=${CODEX_VERSION:-$(pinned_codex)}
[[ $version =~ ^[0-9A-Za-z][0-9A-Za-z.+-]*$ ]] || refuse "codex-version must be a version, such as $(pinned_codex)." 2

if [[ $(codex --version 2>/dev/null) != *" $version" ]]; then
  folder=$RUNNER_TEMP/council-action/codex-$version
  if install_codex "$version" "$folder"; then
    output folder "$folder/node_modules/.bin"
  else
    echo "::warning title=council-action::Codex $version could not be installed. The runner needs npm and its registry."
  fi
fi

# From 24.04, Ubuntu's AppArmor denies the user namespaces that the sandbox is made of.
# A hosted runner is thrown away after the job. Any other machine is its owner's to change.
restriction=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
if [[ ${RUNNER_ENVIRONMENT:-} == github-hosted && $(cat "$restriction" 2>/dev/null) == 1 ]]; then
  sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 ||
    echo "::warning title=council-action::AppArmor's limit on user namespaces could not be lifted."
fi

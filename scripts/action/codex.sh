#!/usr/bin/env bash
# Usage: codex.sh VERSION FOLDER
# Installs Codex in FOLDER unless the runner has that version, and lets its sandbox start.
# What fails here becomes a gap in the review.
set -euo pipefail
# shellcheck source=scripts/lib.sh
source "$ACTION_PATH/scripts/lib.sh"

version=$1 folder=$2
if [[ $(codex --version 2>/dev/null) != *" $version" ]]; then
  install_codex "$version" "$folder" ||
    echo "::warning title=council-action::Codex $version could not be installed. The runner needs npm and its registry."
fi

# From 24.04, Ubuntu's AppArmor denies the user namespaces that the sandbox is made of.
# A hosted runner is thrown away after the job. Any other machine is its owner's to change.
restriction=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
if [[ ${RUNNER_ENVIRONMENT:-} == github-hosted && $(cat "$restriction" 2>/dev/null) == 1 ]]; then
  sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0 ||
    echo "::warning title=council-action::AppArmor's limit on user namespaces could not be lifted."
fi

# Puts the gate's own record in a job's summary, every week and on demand. It needs no model and no checkout.
name: Council stats
on:
  schedule:
    - cron: "23 6 * * 1"
  workflow_dispatch:
permissions:
  issues: read
  pull-requests: read
jobs:
  stats:
    runs-on: ubuntu-24.04
    timeout-minutes: 90 # a rate limit is waited out, which can take an hour
    steps:
      # The runner's Go fetches the newer toolchain that the module asks for.
      - run: GOBIN="$RUNNER_TEMP" go install github.com/council-action/council-action/cmd/council-action@latest
      # For a whole organisation, use --org NAME, and a token that can read its pull requests.
      - run: |
          "$RUNNER_TEMP/council-action" stats "$GITHUB_REPOSITORY" --since 8w --format markdown >> "$GITHUB_STEP_SUMMARY"
        env:
          GH_TOKEN: ${{ github.token }}

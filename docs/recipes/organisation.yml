# Keep this in the repository that holds the organisation's policy, and require it in a ruleset ("Require workflows to pass before merging").
# A ruleset ignores event filters and does not support cancel-in-progress. It starts no run when a draft becomes ready, so drafts are reviewed too.
# It starts none on a comment either. So each repository keeps its own copy of commands.yml, with `extends` and `policy-token` as below.
# Name this file council.yml, or else name it in the input `workflow` there.
name: Council
on:
  pull_request:
  merge_group:
permissions:
  contents: read
  checks: write
  pull-requests: write
jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: council-action/council-action@main
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          # This beats a repository's own `extends`. What the policy lists under `locked`, no repository can change.
          extends: ${{ github.repository_owner }}/policies/council.yml@main
          # Reads that repository, if it is private. A fork's run has no secrets, so with forks it must be public.
          policy-token: ${{ secrets.COUNCIL_POLICY_TOKEN }}
          fail-on-gap: true

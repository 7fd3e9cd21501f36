name: Commands
on:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
permissions: {}
jobs:
  council-command:
    if: ${{ (github.event.issue.pull_request || github.event.pull_request) && contains(github.event.comment.body, '/council') }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: write # re-runs the review
      contents: read
      pull-requests: write
    steps:
      # The action and the policy come from the default branch, never from the pull request.
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./

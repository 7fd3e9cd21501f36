# Answers /council commands in comments, and re-runs the review so that they take effect. It needs no model key.
# Keep it in a file of its own, and never make its job a required check: any remark would then satisfy that check.
name: Council commands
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
    timeout-minutes: 10
    permissions:
      actions: write # re-runs the review
      contents: read
      pull-requests: write
    steps:
      # The policy says who may waive. On a review comment, the default checkout would be the pull request's code.
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      # If the review's workflow sets name, config, extends, github-token or policy-token, set the same here.
      - uses: council-action/council-action@main

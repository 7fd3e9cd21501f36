name: Commands
on:
  issue_comment:
    types: [created, edited]
  pull_request_review_comment:
    types: [created, edited]
  pull_request_review:
    types: [submitted, edited]
permissions: {}
# Add no concurrency group. By default a group keeps one waiting run and cancels the others, whose commands would get no answer.
jobs:
  council-command:
    if: >-
      (github.event.issue.pull_request || github.event.pull_request) &&
      (contains(github.event.comment.body || github.event.review.body, '/council') || contains(github.event.changes.body.from, '/council'))
    runs-on: ubuntu-24.04
    timeout-minutes: 45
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
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          inline-comments: true
          workflow: review.yml

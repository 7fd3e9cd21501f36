# Answers /council commands in comments, and re-runs the review so that they take effect.
# On /council review from someone with write access, it reviews a pull request whose own runs have no key, such as a fork's.
# Keep it in a file of its own, and never make its job a required check: any remark would then satisfy that check.
name: Council commands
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
      # This job holds the key, so it checks out only the default branch. On a review, the default checkout would be the pull request's code.
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: council-action/council-action@main
        with:
          # Repeat any input that you add to the review's workflow: a fork's run accepts only a review made with its own settings.
          # If that workflow's file is not council.yml, name it in the input `workflow`.
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}

name: Review
on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited: a new base branch is a new change
  merge_group:
permissions: {}
concurrency:
  group: review-${{ github.ref }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      checks: write
      pull-requests: write
    steps:
      # The reviewer comes from the default branch, so a change is never judged by its own code.
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          ref: ${{ github.event.repository.default_branch }}
          path: reviewer
          persist-credentials: false
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          path: change
          persist-credentials: false
      - uses: ./reviewer
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          working-directory: change
          inline-comments: true

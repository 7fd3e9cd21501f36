# Comments on pull requests, and never stops a merge.
name: Council
on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited: a new base branch is a new change
permissions:
  contents: read
  checks: write
  pull-requests: write
jobs:
  review:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: council-action/council-action@main
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          fail-on: never
          inline-comments: true

# Make the job "review" a required check.
name: Council
on:
  # No path or branch filter: a workflow that is filtered out leaves a required check waiting for ever.
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited] # edited: a new base branch is a new change
  merge_group:
permissions:
  contents: read
  checks: write
  pull-requests: write
concurrency:
  group: council-${{ github.ref }}-${{ github.event.pull_request.draft }}
  cancel-in-progress: true
jobs:
  review:
    # A skipped job counts as passed, so on a draft it is skipped under another name.
    name: ${{ github.event.pull_request.draft && 'draft' || 'review' }}
    if: ${{ !github.event.pull_request.draft }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: council-action/council-action@main
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          # In an outage, set the repository variable COUNCIL_OUTAGE to true. What no model saw then passes:
          # only blockers that were already found, or that need no model, still block. At other times the input is empty, and the policy decides.
          fail-on-gap: ${{ vars.COUNCIL_OUTAGE == 'true' && 'false' || '' }}

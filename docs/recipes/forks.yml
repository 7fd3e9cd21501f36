# A fork gets no secrets, so its gaps pass on the pull request. The merge queue has the key, and is strict.
# Make the job "review" a required check, and require the merge queue with "Only merge non-failing pull requests".
name: Council
on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited: a new base branch is a new change
  merge_group:
  workflow_dispatch:
    inputs:
      pull-request:
        description: Number of a pull request to review now, with the key
        required: true
permissions:
  contents: read
  checks: write
  pull-requests: write
concurrency:
  group: council-${{ inputs.pull-request || github.ref }}
  cancel-in-progress: true
jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: council-action/council-action@main
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          pull-request: ${{ inputs.pull-request }}
          fail-on-gap: ${{ github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository }}

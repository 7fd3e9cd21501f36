# Scans the repository every night and on demand, and sends a whole scan to code scanning.
name: Council scan
on:
  schedule:
    # A scan's ledger is in the Actions cache, which GitHub evicts after seven idle days, so a weekly scan
    # could forget its findings and start over. A night costs only the files that changed.
    - cron: "17 4 * * *"
  workflow_dispatch:
    inputs:
      paths:
        description: Globs of the files to scan
      question:
        description: An extra question
permissions:
  contents: read
  checks: write
  security-events: write
  actions: read # the upload needs it in a private repository
# Each whole scan starts from the ledger of the one before, so they take turns.
concurrency:
  group: council-scan-${{ (inputs.paths || inputs.question) && github.run_id || github.ref }}
jobs:
  scan:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - id: council
        uses: council-action/council-action@main
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          paths: ${{ inputs.paths }}
          question: ${{ inputs.question }}
          # With no finding able to block, the verdict is pass exactly when no coverage was lost.
          fail-on: never
          fail-on-gap: true
      # An upload closes every alert that it lacks, so a narrowed or incomplete scan is not uploaded.
      - if: ${{ steps.council.outputs.verdict == 'pass' && !inputs.paths && !inputs.question }}
        uses: github/codeql-action/upload-sarif@89a39a4e59826350b863aa6b6252a07ad50cf83e # v4.32.4
        with:
          sarif_file: ${{ steps.council.outputs.sarif }}

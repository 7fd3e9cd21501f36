name: Scan
on:
  workflow_dispatch:
    inputs:
      paths:
        description: Globs of the files to scan
      base:
        description: Review only what changed since this ref
      question:
        description: An extra question
permissions: {}
jobs:
  scan:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
      checks: write
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: ./
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          paths: ${{ inputs.paths }}
          base: ${{ inputs.base }}
          question: ${{ inputs.question }}

# Any server that speaks the Responses API will do. Keep the job that you need.
name: Council
on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited: a new base branch is a new change
permissions: {}
jobs:
  azure:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      checks: write
      pull-requests: write
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: council-action/council-action@main
        with:
          base-url: https://RESOURCE.openai.azure.com/openai/v1
          model: DEPLOYMENT
          openai-api-key: ${{ secrets.AZURE_OPENAI_API_KEY }}

  local:
    runs-on: [self-hosted, linux]
    permissions:
      contents: read
      checks: write
      pull-requests: write
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: council-action/council-action@main
        with:
          name: Council, local model
          base-url: http://localhost:11434/v1
          model: gpt-oss:20b
          concurrency: 1

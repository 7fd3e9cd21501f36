# Spreads a big review over a matrix. The shards hold the model's key and cannot write.
# The collecting job can write and has no key. Make "review" the required check.
name: Council
on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited: a new base branch is a new change
  merge_group:
permissions: {}
concurrency:
  group: council-${{ github.ref }}
  cancel-in-progress: true
jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
      pull-requests: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: council-action/council-action@main
        with:
          openai-api-key: ${{ secrets.OPENAI_API_KEY }}
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}
          out-dir: ${{ runner.temp }}/shard
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: council-${{ matrix.shard }}
          path: ${{ runner.temp }}/shard
          overwrite: true

  review:
    needs: shard
    # A skipped job would count as passed, so this one runs whatever became of the shards.
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      checks: write
      pull-requests: write
    steps:
      - uses: actions/checkout@df4cb1c069e1874edd31b4311f1884172cec0e10 # v6.0.3
        with:
          persist-credentials: false
      - uses: actions/download-artifact@70fc10c6e5e1ce46ad2ea6f2b72d43f7d47b13c3 # v8.0.0
        with:
          pattern: council-*
          path: ${{ runner.temp }}/shards
      - uses: council-action/council-action@main
        with:
          collect: ${{ runner.temp }}/shards

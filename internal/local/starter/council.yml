# yaml-language-server: $schema=https://raw.githubusercontent.com/council-action/council-action/main/docs/schemas/council.schema.json
# The review's policy. It is read from the default branch, so an edit applies once it is merged.
# Try an edit first with: council-action backtest --config .github/council.yml

# The lowest severity that fails the gate: blocker, high, medium, low, nit or never.
# A gap, such as an outage or a missing key, fails it too, unless this is never.
fail-on: blocker

# Dollars for a million tokens, from your provider's price list, under the name of the model that you use. These figures are made up.
# With prices, a report says what its review cost, and max-cost can limit that.
# prices:
#   your-model: {input: 2, cached: 0.5, output: 10}

# Files that need no review. Lock files and binaries are skipped anyway.
# exclude:
#   - vendor
#   - "**/*.snap"

# What a reviewer cannot tell from the code.
# instructions:
#   - paths: [src/billing]
#     text: Amounts are whole cents. Any use of a float is a defect.

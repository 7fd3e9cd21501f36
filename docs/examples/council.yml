# yaml-language-server: $schema=https://raw.githubusercontent.com/council-action/council-action/main/docs/schemas/council.schema.json
fail-on: high
exclude:
  - vendor
  - "**/*.snap"

model: house-model
models:
  second-opinion: {effort: high}
prices: # dollars for a million tokens
  house-model: {input: 2, cached: 0.5, cache-write: 2.5, output: 10}
max-cost: 5

waive-by: [maintain, "@acme/security"]
self-waive: false
skip-authors: ["dependabot[bot]"]

instructions:
  - paths: [src/billing]
    text: Amounts are whole cents. Any use of a float is a defect.

waivers:
  - id: 3fa94c07e1d2
    reason: This route is only mounted in tests.
    expires: 2027-06-30

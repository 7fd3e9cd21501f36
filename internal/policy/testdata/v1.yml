model: house-model
effort: High
personas: second-opinion, Code-Reviewer
fail-on: high
fail-on-gap: TRUE
exclude: &generated
  - ./vendor/
  - "**/*.{snap,golden}"
  - app/[id]
timeout: 300
concurrency: 4
max-tokens: 500_000
second-opinion: false
inline-comments: true
instructions:
  - paths: *generated
    text: Only generated.
  - text: Amounts are cents.
waivers:
  - id: 3FA94C07E1D2
    reason: Only mounted in tests.
    expires: 2027-06-30

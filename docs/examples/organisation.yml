# yaml-language-server: $schema=https://raw.githubusercontent.com/council-action/council-action/main/docs/schemas/council.schema.json
fail-on: high
fail-on-gap: true
waive-by: [admin, "@acme/security"]
self-waive: false

instructions:
  - text: Personal data must never reach a log.

# A key that is left unlocked can make up for one that is locked: a repository could waive in its policy, exclude its code, or skip its authors.
locked: [fail-on, fail-on-gap, personas, waive-by, self-waive, waivers, exclude, skip-authors]

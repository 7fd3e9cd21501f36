# yaml-language-server: $schema=https://raw.githubusercontent.com/council-action/council-action/main/docs/schemas/council.schema.json
fail-on: high
fail-on-gap: true
# To list a team, such as "@acme/security", give the review and the commands workflow the `github-token` of an app that may read
# the organisation's members. A job's own token cannot, and a fork's run has no other. A team that cannot be read admits nobody.
waive-by: [admin]
self-waive: false

instructions:
  - text: Personal data must never reach a log.

# A key that is left unlocked can make up for one that is locked: a repository could waive in its policy, exclude its code, or skip its authors.
locked: [fail-on, fail-on-gap, personas, waive-by, self-waive, waivers, exclude, skip-authors]

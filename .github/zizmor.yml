rules:
  unpinned-uses:
    config:
      policies:
        # The recipes follow this action's main branch. Users choose their own pin.
        council-action/council-action: ref-pin
        "*": hash-pin
  secrets-outside-env:
    # A review needs the model's key on every pull request's branch, so an environment could restrict nothing.
    ignore: [advisory.yml, commands.yml, organisation.yml, other-model.yml, required.yml, review.yml, scan.yml, shards.yml]

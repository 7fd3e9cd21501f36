# Both need `codex` on PATH and a key. A gap stops the commit, unless the hook has `args: [--fail-on-gap=false]`.
# They are verbose because pre-commit shows nothing of a hook that passes, and lesser findings would then go unseen.
- id: council-action
  name: Council review
  description: Review what is staged. pre-commit builds the binary with Go.
  language: golang
  entry: council-action review --staged
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
  verbose: true
- id: council-action-system
  name: Council review
  description: Review what is staged, with the council-action on PATH.
  language: system
  entry: council-action review --staged
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
  pass_filenames: false
  always_run: true
  verbose: true

version: "2"
run:
  build-tags: [act]
linters:
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    # The import rules of docs/architecture.md.
    depguard:
      rules:
        scorecard:
          files: ["${base-path}/scorecard/**", "!$test"]
          deny: [{pkg: github.com/council-action/council-action, desc: scorecard imports nothing of ours}, {pkg: os, desc: no I/O}]
        annotate:
          files: ["${base-path}/annotate/**", "!$test"]
          list-mode: lax
          allow: [github.com/council-action/council-action/scorecard, github.com/council-action/council-action/internal/text]
          deny: [{pkg: github.com/council-action/council-action, desc: only scorecard and text}, {pkg: os, desc: no I/O}]
        ci:
          files: ["${base-path}/ci/**", "!$test"]
          list-mode: lax
          allow: [github.com/council-action/council-action/scorecard, github.com/council-action/council-action/annotate]
          deny: [{pkg: github.com/council-action/council-action, desc: only scorecard and annotate}]
        review:
          files: ["${base-path}/delegate/**", "${base-path}/internal/**", "!${base-path}/internal/local/backtest/**", "!$test"]
          deny:
            - {pkg: github.com/council-action/council-action/annotate, desc: the report is all that a publisher sees}
            - {pkg: github.com/council-action/council-action/ci, desc: the report is all that a publisher sees}
        backtest:
          files: ["${base-path}/internal/local/backtest/**", "!$test"]
          deny: [{pkg: github.com/council-action/council-action/ci, desc: a backtest never calls GitHub}]
        leaves:
          files:
            - "${base-path}/internal/**"
            - "!${base-path}/internal/local/backtest/**"
            - "!${base-path}/internal/review/**"
            - "!${base-path}/internal/review/dispatch/**"
            - "!${base-path}/internal/report/**"
            - "!${base-path}/internal/review/calls/**"
            - "!$test"
          deny:
            - {pkg: github.com/council-action/council-action/delegate, desc: a leaf imports only scorecard and leaves}
            - {pkg: github.com/council-action/council-action/internal/review, desc: a leaf imports only scorecard and leaves}
            - {pkg: github.com/council-action/council-action/internal/review/dispatch, desc: a leaf imports only scorecard and leaves}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

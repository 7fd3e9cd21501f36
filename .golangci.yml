version: "2"
run:
  build-tags: [act]
linters:
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    # The import rules of docs/architecture.md. Each goes by the start of a path.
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
          allow:
            - github.com/council-action/council-action/scorecard
            - github.com/council-action/council-action/annotate
            - github.com/council-action/council-action/internal/text
          deny: [{pkg: github.com/council-action/council-action, desc: "only scorecard, annotate and text"}]
        flow-and-below:
          files: ["${base-path}/delegate/**", "${base-path}/internal/{review,ledger,codex,change,policy,secrets,budget,runfolder,text}/**", "!$test"]
          deny:
            - {pkg: github.com/council-action/council-action/annotate, desc: "only action, local and cmd show a report"}
            - {pkg: github.com/council-action/council-action/ci, desc: "only action, local and cmd talk to GitHub's API"}
            - {pkg: github.com/council-action/council-action/internal/action, desc: imports point down the flow}
            - {pkg: github.com/council-action/council-action/internal/local, desc: imports point down the flow}
        below-the-flow:
          files: ["${base-path}/delegate/**", "${base-path}/internal/{ledger,codex,change,policy,secrets,budget,runfolder,text}/**", "!$test"]
          deny: [{pkg: github.com/council-action/council-action/internal/review, desc: imports point down the flow}]
        product:
          files: ["${base-path}/{cmd,ci,annotate,delegate,scorecard}/**", "${base-path}/internal/{action,local,review,ledger,codex,change,policy,secrets,budget,runfolder,text}/**", "!$test"]
          deny: [{pkg: github.com/council-action/council-action/internal/testkit, desc: it is for tests and tools}]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

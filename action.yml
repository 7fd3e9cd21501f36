name: council-action
description: An AI code review that you can make a required check. It names every changed file that it did not review, and why.
branding:
  icon: shield
  color: blue

# A setting that the policy can hold has no default here, or the input would always beat the policy.
inputs:
  openai-api-key:
    description: Key for the model. With neither this nor base-url, only the checks that need no model run, and the rest is a gap.
  base-url:
    description: URL of a Responses API other than OpenAI's, such as Azure, a gateway, Ollama or vLLM.
  key-header:
    description: Name of the header in which the provider wants the bare key, such as api-key for Azure API Management. Unset means a bearer token in Authorization.
  model:
    description: Model to use. Unset means the policy's, or else Codex's default.
  effort:
    description: Reasoning effort, such as low, medium or high. Unset means the policy's, or else Codex's default.
  github-token:
    description: Token for fetching, the check run and comments. Codex never gets it.
    default: ${{ github.token }}
  config:
    description: Path of the policy on the default branch. Unset means .github/council.yml.
  extends:
    description: An organisation's policy to build on, as owner/repo/path@ref. Unset means the one that the policy names, if any.
  policy-token:
    description: Token for fetching the policy that `extends` names. Unset means github-token, which reads no other private repository.
  personas:
    description: The only personas to use. Unset means the policy's, or else all that match.
  fail-on:
    description: Lowest severity that fails the gate, or never. Unset means the policy's, or else blocker.
  fail-on-gap:
    description: Whether a coverage gap fails the gate. Unset means the policy's, or else true unless fail-on is never.
  exclude:
    description: Globs of files to leave out, in place of the policy's.
  paths:
    description: Globs of the only files to review. The check is then named as a scan.
  base:
    description: Branch, tag or commit to compare with. The check is then named as a scan.
  head:
    description: Branch, tag or commit to review. The check is then named as a scan.
  pull-request:
    description: Number of the pull request to review, on any event.
  question:
    description: An extra question for every persona.
  timeout:
    description: Seconds that one delegation may take. Unset means the policy's, or else 600.
  concurrency:
    description: Delegations at once. Unset means the policy's, or else 8.
  max-tokens:
    description: Tokens past which no request starts. Unset means the policy's, or else 2000000.
  max-cost:
    description: Dollars past which no request starts. It needs `prices` in the policy. Unset means the policy's, or else no limit.
  context-window:
    description: Tokens that the model can hold, so that batches leave it room to read. Unset means the policy's, or else no limit.
  intent:
    description: Whether the code reviewer is told the pull request's title and description. Unset means the policy's, or else true.
  guidelines:
    description: Whether personas get the guidelines in the default branch's REVIEW.md and AGENTS.md. Unset means the policy's, or else true.
  second-opinion:
    description: Whether a fresh delegation tries to disprove what would fail the gate. Unset means the policy's, or else true.
  inline-comments:
    description: Whether findings also become review comments. Unset means the policy's, or else false.
  name:
    description: Name of the check, and key of the summary comment. Unset means Council.
  workflow:
    description: File of the review's workflow, which a command runs again if the comment records no run, as for a fork. Unset means council.yml.
  out-dir:
    description: Folder that gets the run's files. Unset means .council.
  cache-dir:
    description: Folder of responses to reuse, and of a scan's ledger. With none, every file is reviewed again. Unset means one outside the checkout.
  shard:
    description: This matrix job's share of the plan, such as 2/8. It publishes nothing.
  collect:
    description: Folder that holds the shards' output, to build and publish the report from.
  codex-version:
    description: Version of Codex to install. Unset means the pinned one, the only one tested.
  working-directory:
    description: Where the checkout is.
    default: .

outputs:
  verdict:
    description: pass, incomplete or blocked.
    value: ${{ steps.review.outputs.verdict }}
  blockers:
    description: Number of open blockers.
    value: ${{ steps.review.outputs.blockers }}
  findings:
    description: Number of open findings.
    value: ${{ steps.review.outputs.findings }}
  waived:
    description: Number of waived findings.
    value: ${{ steps.review.outputs.waived }}
  gaps:
    description: Number of gaps, recovered ones included.
    value: ${{ steps.review.outputs.gaps }}
  gap-classes:
    description: The classes of those gaps, separated by commas.
    value: ${{ steps.review.outputs.gap-classes }}
  report:
    description: Path of report.json.
    value: ${{ steps.review.outputs.report }}
  sarif:
    description: Path of report.sarif.
    value: ${{ steps.review.outputs.sarif }}
  run-dir:
    description: Path of the run's folder.
    value: ${{ steps.review.outputs.run-dir }}

runs:
  using: composite
  steps:
    - name: Tell a comment from a change
      id: comment
      if: inputs.pull-request == '' && contains(fromJSON('["issue_comment", "pull_request_review_comment", "pull_request_review"]'), github.event_name)
      shell: bash
      run: echo "answers=true" >>"$GITHUB_OUTPUT"

    # Any job of a pull request can write its cache, even a job that a later push removes. The code of a fork
    # or of an updated dependency could have left a binary there, or responses that such a run has no key to check.
    # A comment's job that has a key may review such code, and only the binary can tell whether it will.
    - name: Keep clear of the Actions cache
      id: cache
      if: >-
        (github.event.pull_request && github.event.pull_request.head.repo.full_name != github.event.pull_request.base.repo.full_name) ||
        github.event.pull_request.user.login == 'dependabot[bot]' ||
        (steps.comment.outputs.answers == 'true' && inputs.openai-api-key != '')
      shell: bash
      run: |
        echo "This job may handle a pull request from a fork or from Dependabot, so nothing is restored from the Actions cache or saved in it."
        echo "untrusted=true" >>"$GITHUB_OUTPUT"

    - name: Get council-action
      id: binary
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$ACTION_PATH/scripts/action/download.sh"

    - name: Restore an earlier build
      if: steps.binary.outputs.build-key != '' && steps.cache.outputs.untrusted != 'true'
      continue-on-error: true
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.binary.outputs.folder }}
        key: ${{ steps.binary.outputs.build-key }}

    - name: Build council-action
      id: build
      if: steps.binary.outputs.build-key != ''
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        FOLDER: ${{ steps.binary.outputs.folder }}
        VERSION: ${{ steps.binary.outputs.version }}
      run: bash "$ACTION_PATH/scripts/action/build.sh"

    - name: Save the build
      if: steps.build.outputs.built == 'true' && steps.cache.outputs.untrusted != 'true'
      continue-on-error: true
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.binary.outputs.folder }}
        key: ${{ steps.binary.outputs.build-key }}

    - name: Find the responses to reuse
      id: reuse
      if: steps.comment.outputs.answers != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_PATH: ${{ github.action_path }}
        CACHE_DIR: ${{ inputs.cache-dir }}
        COLLECT: ${{ inputs.collect }}
        SCAN_SCOPE: ${{ inputs.name }} ${{ inputs.head || github.ref }}
        SCOPE: ${{ inputs.name }} ${{ inputs.shard }} ${{ inputs.paths }} ${{ inputs.pull-request || github.event.pull_request.number }}
      run: bash "$ACTION_PATH/scripts/action/reuse.sh"

    - name: Restore the responses
      if: steps.reuse.outputs.key != '' && steps.cache.outputs.untrusted != 'true'
      continue-on-error: true
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.reuse.outputs.folder }}
        key: ${{ steps.reuse.outputs.key }}
        restore-keys: ${{ steps.reuse.outputs.prefix }}

    # It has an entry of its own, which only a scan that wrote it saves. Among the responses, a push or a
    # narrowed scan that ended later would bring an older one back, and shards would never see the collecting job's.
    - name: Restore the scan's ledger
      if: steps.reuse.outputs.scan-key != '' && steps.cache.outputs.untrusted != 'true'
      continue-on-error: true
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.reuse.outputs.folder }}/scans
        key: ${{ steps.reuse.outputs.scan-key }}
        restore-keys: ${{ steps.reuse.outputs.scan-prefix }}

    - name: Review
      id: review
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_PATH: ${{ github.action_path }}
        ANSWERS_COMMENT: ${{ steps.comment.outputs.answers }}
        COUNCIL_FOLDER: ${{ steps.binary.outputs.folder }}
        CODEX_VERSION: ${{ inputs.codex-version }}
        INPUT_OPENAI_API_KEY: ${{ inputs.openai-api-key }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_KEY_HEADER: ${{ inputs.key-header }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_EFFORT: ${{ inputs.effort }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_EXTENDS: ${{ inputs.extends }}
        INPUT_POLICY_TOKEN: ${{ inputs.policy-token }}
        INPUT_PERSONAS: ${{ inputs.personas }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_GAP: ${{ inputs.fail-on-gap }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_PULL_REQUEST: ${{ inputs.pull-request }}
        INPUT_QUESTION: ${{ inputs.question }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_CONCURRENCY: ${{ inputs.concurrency }}
        INPUT_MAX_TOKENS: ${{ inputs.max-tokens }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_CONTEXT_WINDOW: ${{ inputs.context-window }}
        INPUT_INTENT: ${{ inputs.intent }}
        INPUT_GUIDELINES: ${{ inputs.guidelines }}
        INPUT_SECOND_OPINION: ${{ inputs.second-opinion }}
        INPUT_INLINE_COMMENTS: ${{ inputs.inline-comments }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_WORKFLOW: ${{ inputs.workflow }}
        INPUT_OUT_DIR: ${{ inputs.out-dir }}
        INPUT_CACHE_DIR: ${{ steps.reuse.outputs.folder || inputs.cache-dir }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_COLLECT: ${{ inputs.collect }}
      # The runner signals only the step's own process, so a cancellation reaches us only through exec.
      run: exec bash "$ACTION_PATH/scripts/action/run.sh"

    - name: Save the scan's ledger
      if: always() && steps.review.outputs.remembered == 'true' && steps.reuse.outputs.scan-key != '' && steps.cache.outputs.untrusted != 'true'
      continue-on-error: true
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.reuse.outputs.folder }}/scans
        key: ${{ steps.reuse.outputs.scan-key }}

    - name: Save the responses
      if: always() && steps.reuse.outputs.key != '' && steps.cache.outputs.untrusted != 'true'
      continue-on-error: true
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.reuse.outputs.folder }}
        key: ${{ steps.reuse.outputs.key }}

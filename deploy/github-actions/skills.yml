# Fails a pull request that adds a broken skill or a likely rival, and lists
# what is new in the job's summary. Copy it to .github/workflows/skills.yml.
name: Skills

on: pull_request

permissions:
  contents: read

jobs:
  doctor:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the base must be in the clone
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Install skilltail
        # Pin a version, so that a new rule never fails an unrelated change.
        run: go install github.com/skilltail/skilltail/cmd/skilltail@latest
      - name: Examine what is new
        shell: bash # with pipefail, so that tee keeps doctor's status
        env:
          BASE: origin/${{ github.base_ref }}
        # A runner has no agent, so all are examined. Add --agent to name your team's.
        run: skilltail doctor --base "$BASE" --fail-on error,likely-rival --format markdown | tee -a "$GITHUB_STEP_SUMMARY"

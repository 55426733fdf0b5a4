# Save as .github/workflows/benchmarks.yml. Set the repository's variable STEPBENCH_WHEEL to the
# address or the path of a wheel from scripts/wheel.
name: benchmarks
on: pull_request
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    env:
      STEPBENCH_WHEEL: ${{ vars.STEPBENCH_WHEEL }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the pull request, merged; and HEAD^, the branch without it
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -e . pytest "$STEPBENCH_WHEEL"
      - run: pytest --bench-against=HEAD^ --bench-fail-if-slower=5% --bench-markdown="$GITHUB_STEP_SUMMARY" --junitxml=benchmarks.xml

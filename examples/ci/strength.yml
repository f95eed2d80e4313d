# For a repository with a plymark.toml and its baselines. Save it as .github/workflows/strength.yml.
name: Strength
on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      # Plymark is a submodule here: git submodule add URL vendor/plymark
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install ./vendor/plymark
      - run: plymark check --junit plymark.xml --summary "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: plymark-junit
          path: plymark.xml

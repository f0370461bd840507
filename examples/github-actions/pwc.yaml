# Copy to .github/workflows/, and set the repository variable PWC_WHEEL to the URL of your team's Linux wheel.
name: pwc
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      PWC_WHEEL: ${{ vars.PWC_WHEEL }}
      # A pull request can then make pwc read nothing outside the checkout.
      PWC_ROOT: ${{ github.workspace }}
    steps:
    - uses: actions/checkout@v4
      with:
        fetch-depth: 2  # a pull request is checked out as a merge, whose first parent is its base
    - run: pipx install "$PWC_WHEEL"
    - name: Check the specs
      run: pwc check specs --cluster cluster.pwc.toml --format github --deny-warnings
    - name: Check the rendered manifests
      run: pwc build specs --cluster cluster.pwc.toml -o rendered/ --check
    - name: Sum up what the pull request changes
      if: github.event_name == 'pull_request'
      run: pwc diff --base HEAD^ specs --cluster cluster.pwc.toml --format markdown --fail-on never >> "$GITHUB_STEP_SUMMARY"

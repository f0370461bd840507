# Copy to .github/workflows/, and set the repository variables PWC_GIT and PWC_REV to pwc's URL and a commit.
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
      PWC_GIT: ${{ vars.PWC_GIT }}
      PWC_REV: ${{ vars.PWC_REV }}
      # A pull request can then make pwc read nothing outside the checkout.
      PWC_ROOT: ${{ github.workspace }}
    steps:
    - uses: actions/checkout@v4
      with:
        fetch-depth: 2  # a pull request is checked out as a merge, whose first parent is its base
    - uses: actions/cache@v4
      id: cache
      with:
        path: ~/.cargo/bin/pwc
        key: pwc-${{ runner.os }}-${{ vars.PWC_REV }}
    - if: steps.cache.outputs.cache-hit != 'true'
      run: cargo install --locked --git "$PWC_GIT" --rev "$PWC_REV" pwc
    - name: Check the specs
      run: pwc check specs --cluster cluster.pwc.toml --format github --deny-warnings
    - name: Check the rendered manifests
      run: pwc build specs --cluster cluster.pwc.toml -o rendered/ --check
    - name: Sum up what the pull request changes
      if: github.event_name == 'pull_request'
      run: pwc diff --base HEAD^ specs --cluster cluster.pwc.toml --format markdown --fail-on never >> "$GITHUB_STEP_SUMMARY"

# On a version tag, builds each platform's wheel and archive, and attaches them to a draft release.
name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - name: Check that the tag names this version
      if: github.ref_type == 'tag'
      run: grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
    - run: rustup component add llvm-tools
    - run: packaging/build tuned
    - run: packaging/check
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.runner }}
        path: target/dist
        if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v4
      with:
        merge-multiple: true
    - run: sha256sum -- pwc* > SHA256SUMS
    - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "pwc ${GITHUB_REF_NAME#v}" -- pwc* SHA256SUMS
      env:
        GH_REPO: ${{ github.repository }}
        GH_TOKEN: ${{ github.token }}

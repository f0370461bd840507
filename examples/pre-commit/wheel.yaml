# Copy to .pre-commit-config.yaml, and list your team's wheels. pre-commit installs pwc from them, with no Rust.
repos:
- repo: local
  hooks:
  - id: pwc-check
    name: pwc check
    entry: pwc check --root .
    language: python
    files: '\.pwc\.toml$'
    require_serial: true
    additional_dependencies: &wheels
    - pwc-cli @ https://files.example.com/pwc_cli-0.2.0-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl ; sys_platform == 'linux'
    - pwc-cli @ https://files.example.com/pwc_cli-0.2.0-py3-none-macosx_11_0_arm64.whl ; sys_platform == 'darwin'
  - id: pwc-drift
    name: pwc drift
    entry: pwc build --root . --check specs -o rendered/
    language: python
    pass_filenames: false
    always_run: true
    additional_dependencies: *wheels

# Copy to .pre-commit-config.yaml. These hooks use the pwc on PATH; with wheel.yaml, pre-commit installs one.
repos:
- repo: https://git.example.com/pwc.git
  rev: v0.2.0
  hooks:
  - id: pwc-check-system
  - id: pwc-drift-system
    args: [specs, -o, rendered/]

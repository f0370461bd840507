# Copy to .pre-commit-config.yaml. Drop `-system` to have pre-commit build pwc itself.
repos:
- repo: https://git.example.com/pwc.git
  rev: v0.2.0
  hooks:
  - id: pwc-check-system
  - id: pwc-drift-system
    args: [specs, -o, rendered/]

- id: plangate
  name: plangate
  description: Checks the files, lines, symbols and scripts that a plan names. It needs no key.
  # dist/ runs as it is, so there is nothing to install.
  language: script
  entry: dist/cli.js check --pre-commit
  # plangate's config says which of these are plans.
  files: (?i)\.(md|mdx|mdc|markdown|rst|adoc|txt)$
  require_serial: true
  # Findings that do not stop the commit are shown too.
  verbose: true
  stages: [pre-commit, manual]

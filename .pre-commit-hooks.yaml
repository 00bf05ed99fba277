- id: plangate
  name: plangate
  description: Checks the files, lines, symbols and scripts that a plan names. It needs no key.
  # dist/ runs as it is, so there is nothing to install. With --base, only the lines of this commit can stop it.
  language: script
  entry: dist/cli.js check --base HEAD
  files: (?i)(^|/)plans/.*\.(md|markdown)$
  exclude: (?i)(^|/)(readme(\.[^/]*)?|[0_.-]*(plan[_.-])?template([_.-]plan)?|[^/]*\.template)\.(md|markdown)$|(^|/)plans/(.*/)?[_.]?(templates?|archived?|completed|done)/
  require_serial: true
  stages: [pre-commit, manual]

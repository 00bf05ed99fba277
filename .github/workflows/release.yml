name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  ci:
    uses: ./.github/workflows/ci.yml
    permissions:
      contents: read

  release:
    needs: ci
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          # The other tags tell whether this one is the latest.
          fetch-depth: 0
          # GitHub may refuse the workflow's own token a tag whose commit changes workflow files.
          token: ${{ secrets.RELEASE_TOKEN || github.token }}
      - name: Publish the release, with its tarball
        run: |
          test "v$(npm pkg get version | tr -d '"')" = "$GITHUB_REF_NAME" || { echo "The tag is not the version in package.json."; exit 1; }
          gh release create "$GITHUB_REF_NAME" "$(npm pack --silent)" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Move the major tag
        run: |
          node scripts/move-major-tag.mjs "$GITHUB_REF_NAME" || {
            echo "::error::The major tag was not moved. In a clone, run: node scripts/move-major-tag.mjs $GITHUB_REF_NAME. For later releases, set the secret RELEASE_TOKEN to a token that may write contents and workflows."
            exit 1
          }

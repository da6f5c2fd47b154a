# Builds and tests a release for every change, and publishes it for a tag such as v0.1.0.
name: release
on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"
      - uses: mamba-org/setup-micromamba@v2
      - name: Let bubblewrap make namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Build and test, on arm64 too
        run: scripts/test-release.sh
        env:
          LOA_RELEASE_URL: ${{ github.ref_type == 'tag' && format('{0}/{1}/releases/download/{2}', github.server_url, github.repository, github.ref_name) || '' }}
      - uses: actions/upload-artifact@v4
        if: github.ref_type == 'tag'
        with:
          name: release
          path: dist/release
          compression-level: 0

  # Apart, so that no dependency's code runs beside a token that can write.
  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: |
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" ./* --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

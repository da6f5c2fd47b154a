#!/usr/bin/env bash
# Gets the tools, builds a release in dist/release, and runs test/deploy against it. Arguments go to `bun test`.
set -euo pipefail
scripts=$(dirname "$(readlink -f "$0")")
"$scripts/get-test-tools.sh"
"$scripts/release.sh"
LOA_RELEASE=$(dirname "$scripts")/dist/release exec "$scripts/test.sh" test/deploy "$@"

#!/usr/bin/env bash
# Gets what is missing and runs every test. Arguments go to `bun test`, as in: scripts/test.sh test/engine
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$(readlink -f "$0")")/toolchain.sh"
get_bun
get_packages
build_if_stale
cd "$root"
exec bun test --timeout 60000 "$@"

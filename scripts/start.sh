#!/usr/bin/env bash
# Runs Loa from this checkout, in your present folder. It first fetches the toolchain and rebuilds dist/loa if need be.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$(readlink -f "$0")")/toolchain.sh"
(build_if_stale </dev/null) # in a subshell, so that Loa's commands see the caller's own PATH
exec "$root/dist/loa" "$@"

#!/usr/bin/env bash
# Gets what is missing, builds dist/loa if it is stale, and runs it with these arguments in the caller's folder.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$(readlink -f "$0")")/toolchain.sh"
(build_if_stale </dev/null) # in a subshell, so that Loa's commands see the caller's own PATH
exec "$root/dist/loa" "$@"

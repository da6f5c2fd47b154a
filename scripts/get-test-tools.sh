#!/usr/bin/env bash
# Gets the programs that test/deploy uses; without one, its tests are skipped. Needs Debian or Ubuntu, root or sudo,
# and micromamba. All but the system's packages go under .tools/deploy.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$(readlink -f "$0")")/toolchain.sh"

home=$root/.tools/deploy
packages=(bubblewrap busybox-static strace shellcheck curl git openssl qemu-user {libc6,libstdc++6,libgcc-s1}-arm64-cross)

get_system_packages() {
  [[ $(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u) == installed ]] && return
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null
}

# The sysroot is the glibc of CentOS 7, the oldest that Loa runs on.
get_own_programs() {
  [[ $home/ready -nt $0 ]] && return
  command -v micromamba >/dev/null || die "micromamba is needed to get Docker Compose and actionlint. Install it."
  rm -rf "$home"
  micromamba create -y -q -p "$home" -c conda-forge docker-compose actionlint sysroot_linux-64=2.17 python=3.12 uv &&
    "$home/bin/uv" pip install -q --python "$home/bin/python" 'litellm[proxy]==1.108.22' kubernetes-validate==1.37.0 &&
    touch "$home/ready"
}

get_system_packages &
system=$!
get_own_programs || die "Could not get the programs for $home. Check the network and try again."
wait "$system" || die "Could not install: ${packages[*]}."

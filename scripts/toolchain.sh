# shellcheck shell=bash
# Sourced by the other scripts. Sets $root, puts the pinned Bun on PATH and installs the packages.
# Needs no root: whatever is missing goes under .tools/ and node_modules/ in the checkout.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
bun_version=1.5.0

die() {
  echo "loa: $*" >&2
  exit 2
}

# download_bun MACHINE: from npm where npm exists, because that follows the machine's mirror settings.
download_bun() {
  local arch sum
  case $1 in
    x86_64) arch=x64 sum=ad27ca7de655a39872dbc6827bb41cd1bdc321eeeacb6d84861d28908784f7b6 ;;
    aarch64) arch=aarch64 sum=ede5afe3192cab3d7cfcb808735136e214ee831e062695aeabec5c056aed9a28 ;;
  esac
  if command -v npm >/dev/null; then
    npm pack --silent "@oven/bun-linux-$arch@$bun_version" >/dev/null &&
      echo "$sum  oven-bun-linux-$arch-$bun_version.tgz" | sha256sum --check --quiet &&
      tar -xzf ./*.tgz --strip-components=2 package/bin/bun
  else
    local release=https://github.com/oven-sh/bun/releases/download/bun-v$bun_version
    curl -fsSL --remote-name-all "$release/bun-linux-$arch.zip" "$release/SHASUMS256.txt" &&
      sha256sum --check --quiet --ignore-missing SHASUMS256.txt &&
      unzip -qj "bun-linux-$arch.zip"
  fi
}

# fetch_bun MACHINE FOLDER: sees to it that FOLDER holds the pinned Bun for that kind of machine.
fetch_bun() {
  local draft
  [[ -x $2/bun ]] && return
  [[ "$(uname -s) $1" =~ ^Linux\ (x86_64|aarch64)$ ]] ||
    die "Loa builds on Linux for x86_64 and aarch64, and this is $(uname -sm)."
  echo "Getting Bun $bun_version for $1…" >&2
  mkdir -p "$2" || die "Cannot write to $root. Clone Loa into a folder of your own."
  draft=$(mktemp -d "$2/download.XXXXXX")
  (cd "$draft" && download_bun "$1" && chmod +x bun && mv bun "$2/bun") || true
  rm -rf "$draft"
  [[ -x $2/bun ]] ||
    die "Could not download Bun $bun_version. Check the network, and that npm, or curl and unzip, are installed."
}

get_bun() {
  local home=$root/.tools/bun-$bun_version
  [[ $(bun --version 2>/dev/null) == "$bun_version" ]] || fetch_bun "$(uname -m)" "$home"
  PATH=$home:$PATH
}

get_packages() {
  local stamp=$root/node_modules/.installed
  [[ $stamp -nt $root/bun.lock && $stamp -nt $root/package.json ]] && return
  echo "Installing packages…" >&2
  (cd "$root" && bun install --frozen-lockfile --silent >&2) || die "Could not install the packages. Check the network and try again."
  touch "$stamp"
}

build_if_stale() {
  local newer
  if [[ -x $root/dist/loa ]]; then
    newer=$(find "$root"/{src,views,wasm,scripts/build*,bun.lock,package.json} -newer "$root/dist/loa" -print -quit)
    [[ -z $newer ]] && return
  fi
  get_bun
  get_packages
  echo "Building dist/loa…" >&2
  (cd "$root" && bun scripts/build.ts >&2) || die "The build failed; its output is above."
}

# stage EXECUTABLE FOLDER: lays out what is installed in ~/.loa, which is also what a release's archive holds.
stage() {
  {
    install -D -t "$2/bin" "$root/sandbox/loa-sandbox" &&
      install "$1" "$2/bin/loa" &&
      install -D -m 644 -t "$2/sandbox" "$root"/sandbox/{compose.yaml,Dockerfile,job.yaml,loa-job} &&
      install -m 644 "$root/LICENSE" "$2/LICENSE.txt"
  } || die "Could not copy Loa to $2. Make room on that disk, and try again."
}

#!/usr/bin/env bash
# Builds a release for both architectures in dist/release, or in FOLDER: scripts/release.sh [FOLDER]
# LOA_RELEASE_URL is where its files will be served. Without it, the released setup.sh works from the folder alone.
set -euo pipefail
# shellcheck source=scripts/toolchain.sh
source "$(dirname "$(readlink -f "$0")")/toolchain.sh"

out=$(readlink -m "${1:-$root/dist/release}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
declare -A machines=([amd64]=x86_64 [arm64]=aarch64)

cd "$root"
get_bun
bun install --frozen-lockfile --silent --os=linux --cpu=x64 --cpu=arm64 ||
  die "Could not install the packages. Check the network and try again."

for arch in "${!machines[@]}"; do
  echo "Building for $arch…" >&2
  options=(--metafile "$work/$arch.json")
  if [[ ${machines[$arch]} != "$(uname -m)" ]]; then
    runtime=$root/.tools/bun-$bun_version-${machines[$arch]}
    fetch_bun "${machines[$arch]}" "$runtime"
    options+=(--arch "${arch/amd64/x64}" --runtime "$runtime/bun")
  fi
  bun scripts/build.ts "$work/loa" "${options[@]}" || die "The build failed; its output is above."
  stage "$work/loa" "$work/$arch"
done

mkdir "$work/release"
bun scripts/release/inventory.ts "$work/release" "$work"/*.json
pack() {
  cp "$work/release/THIRD-PARTY-NOTICES.txt" "$work/$1/"
  tar -C "$work/$1" --sort=name --owner=0 --group=0 --numeric-owner --mode=go=rX --mtime=@0 -c . |
    gzip -n >"$work/release/loa-linux-$1.tar.gz"
}
pack arm64 &
pack amd64
wait $!

setup=$(<scripts/setup.sh)
printf '%s\nrelease_url=%q%s\n' "${setup%%$'\n'release_url=*}" "${LOA_RELEASE_URL:-}" "${setup#*$'\n'release_url=}" \
  >"$work/release/setup.sh"
chmod +x "$work/release/setup.sh"
(cd "$work/release" && sha256sum -- * >../SHA256SUMS)

mkdir -p "$out"
mv "$work"/release/* "$work/SHA256SUMS" "$out/"
echo "The release is in $out." >&2

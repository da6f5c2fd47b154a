#!/usr/bin/env bash
# Installs, upgrades or removes Loa for one user. It stands alone, so that it can be piped into bash.
[ -n "${BASH_VERSION:-}" ] || { echo "setup.sh: This script needs bash. Run: bash setup.sh" >&2; exit 2; }
set -euo pipefail

# A release writes its own address here.
release_url=

usage() {
  cat <<'TEXT'
Installs loa and loa-sandbox in ~/.loa/bin. Needs no root.

  setup.sh                  from the release folder or the clone that this file is in, or else from its release
  setup.sh --from PLACE     from a release's folder or URL
  setup.sh --git URL        from a git repository, by building it
  setup.sh --uninstall      removes both; settings and each project's .loa/ stay
TEXT
}

die() {
  echo "setup.sh: $*" >&2
  exit 2
}

architecture() {
  case "$(uname -sm)" in
    "Linux x86_64") echo amd64 ;;
    "Linux aarch64" | "Linux arm64") echo arm64 ;;
    *) die "Loa runs on Linux for x86_64 and aarch64, and this is $(uname -sm). Use a Linux machine or container." ;;
  esac
}

check_libc() {
  local found
  found=$(getconf GNU_LIBC_VERSION 2>/dev/null) || found="another C library, such as Alpine's musl"
  [[ $found =~ ^glibc\ 2\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 17)) && return
  die "Loa needs glibc 2.17 or later, and this system has $found. Use a distribution or container with glibc."
}

# fetch PLACE NAME: prints the path of that file of a release, downloaded if PLACE is a URL.
fetch() {
  local file=${1%/}/$2
  if [[ $1 != *://* ]]; then
    [[ -f $file ]] || die "$file is missing. Copy it from the release."
    echo "$file"
    return
  fi
  command -v curl >/dev/null || die "curl is missing. Install it, or download the release and use --from FOLDER."
  curl --fail --silent --show-error --location --connect-timeout 30 --speed-limit 1 --speed-time 60 \
    --output "$draft/$2" --url "$file" || case $? in
    23) die "Could not save $2: the disk may be full. Make room in $home, and try again." ;;
    *) die "Could not download all of $file. Check the address and the network, and try again." ;;
  esac
  echo "$draft/$2"
}

stage_release() {
  local name=loa-linux-$arch.tar.gz sums archive expected actual
  echo "Getting $name from $1…"
  sums=$(fetch "$1" SHA256SUMS)
  expected=$(tr -d '\r' <"$sums" | sed -n "s/^\([0-9a-f]\{64\}\) [ *]$name\$/\1/p")
  [[ -n $expected ]] || die "SHA256SUMS does not list $name. Get both again, from one release."
  archive=$(fetch "$1" "$name")
  actual=$(sha256sum <"$archive")
  [[ ${actual%% *} == "$expected" ]] ||
    die "The checksum of $name is wrong: it is cut short or altered. Get it and SHA256SUMS again, from one release."
  tar -xzm --no-same-owner -C "$draft/new" <"$archive" ||
    die "Could not unpack $name: the disk may be full. Make 250 MB of room in $home, and try again."
}

stage_clone() {
  [[ -f $1/scripts/toolchain.sh ]] || die "That repository is not Loa's. Check its address."
  bash -c 'set -euo pipefail; source "$1/scripts/toolchain.sh"; build_if_stale; stage "$root/dist/loa" "$2"' \
    setup.sh "$1" "$draft/new" </dev/null || exit 2
}

stage_git() {
  command -v git >/dev/null || die "git is missing. Install it, or install a release with --from."
  git clone --quiet --depth 1 -- "$1" "$draft/clone" </dev/null || die "Could not clone $1. Check the address."
  stage_clone "$draft/clone"
}

# Piped into bash, this script has no folder, and the current one is not searched: it could be anyone's.
stage_default() {
  local here=
  [[ -f $self ]] && here=$(dirname "$(readlink -f "$self")")
  if [[ -n $here && -f $here/SHA256SUMS ]]; then
    stage_release "$here"
  elif [[ -n $here && -f $here/toolchain.sh ]]; then
    stage_clone "$(dirname "$here")"
  elif [[ -n $release_url ]]; then
    stage_release "$release_url"
  else
    die "There is no release or clone beside this script. Name one: --from FOLDER, --from URL or --git URL."
  fi
}

# The new files are whole, on the same disk and seen to run before the first of them is renamed into place.
swap_in() {
  local version file
  version=$("$draft/new/bin/loa" --version </dev/null) ||
    die "The new loa does not start here. If $home is mounted noexec, ask for that to be lifted."
  mkdir -p "$home/bin" "$home/sandbox" || die "Cannot write to $home. Make it writable, with room on its disk."
  for file in "$draft"/new/{sandbox/*,*.txt,bin/*}; do
    mv -fT "$file" "$home/${file#"$draft/new/"}" || die "Cannot write to $home. Make it writable, and try again."
  done
  echo "Installed $version in $home/bin."
}

on_path() { [[ :$PATH: == *":$1:"* || :$PATH: == *":$1/:"* ]]; }
is_our_link() { [[ $(readlink "$1") == "$home/bin/${1##*/}" ]]; }

link_commands() {
  local folder name
  for folder in "${link_folders[@]}"; do
    if ! on_path "$folder" || ! mkdir -p "$folder" || [[ ! -w $folder ]]; then continue; fi
    for name in loa loa-sandbox; do
      if is_our_link "$folder/$name"; then continue; fi
      ln -sT "$home/bin/$name" "$folder/$name" 2>/dev/null || echo "$folder/$name is another file, and stays as it is."
    done
    break
  done
  if [[ ! $(command -v loa) -ef $home/bin/loa ]]; then
    echo "To run it as loa, add this line to your shell's profile:"
    # shellcheck disable=SC2016
    echo '  export PATH="$HOME/.loa/bin:$PATH"'
  fi
  echo "Next: start a model server, and run: loa doctor"
}

uninstall() {
  local folder link outcome="Removed Loa."
  [[ -e $home/bin/loa ]] || outcome="Loa is not installed in $home."
  for folder in "${link_folders[@]}"; do
    for link in "$folder"/{loa,loa-sandbox}; do
      if is_our_link "$link"; then rm "$link"; fi
    done
  done
  # File by file, since ~/.loa may also hold tasks that were run in the home folder.
  rm -rf "$home"/{bin/loa,bin/loa-sandbox,sandbox,LICENSE.txt,THIRD-PARTY-NOTICES.txt} "$home"/.setup.*
  rmdir "$home/bin" "$home" 2>/dev/null || true
  echo "$outcome Settings (~/.config/loa), trust (~/.local/state/loa) and each project's .loa/ are kept."
}

main() {
  [[ ${HOME:-} == /* ]] || die "HOME is not set. Set it to your home folder."
  home=${HOME%/}/.loa
  link_folders=("${HOME%/}/.local/bin" "${HOME%/}/bin")
  local source
  case "$# ${1:-}" in
    "0 ") source=default ;;
    "2 --from") source=release ;;
    "2 --git") source=git ;;
    "1 --uninstall") uninstall; return ;;
    "1 --help" | "1 -h") usage; return ;;
    *) usage >&2; exit 2 ;;
  esac
  arch=$(architecture)
  check_libc
  draft=$(mkdir -p "$home" && mktemp -d "$home/.setup.XXXXXX") ||
    die "Cannot write to $home. Make it writable, with room on its disk."
  trap 'rm -rf "$draft"; rmdir "$home" 2>/dev/null || true' EXIT
  mkdir "$draft/new" || die "The disk is full. Make room in $home, and try again."
  "stage_$source" "${2:-}"
  swap_in
  link_commands
}

# In braces, so that a download which is cut short runs nothing.
{
  self=${BASH_SOURCE[0]:-}
  main "$@"
}

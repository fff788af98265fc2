#!/bin/sh
# Gets brain, as a signed binary or by building it, and hands over to it. Its options pass through.
set -eu

say() {
  printf 'install.sh: %s\n' "$1" >&2
}

fail() {
  say "$1"
  exit 1
}

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
source='' signers=$here/.allowed_signers must_build='' previous=''
for arg in "$@"; do
  shift
  case $previous=$arg in
    --source=*) source=$arg ;;
    --signers=*) signers=$arg ;;
  esac
  previous=$arg
  case $arg in
    -h | --help)
      echo "usage: ./install.sh [--yes] [--build] [--with OFFER] [--without OFFER] [--source URL] [--signers FILE] [--bin DIR]"
      echo "OFFER is one of: hooks agents mcp statusline completions man timer"
      exit 0
      ;;
    --build)
      must_build=yes
      continue
      ;;
    --source=*) source=${arg#*=} ;;
    --signers=*) signers=${arg#*=} ;;
  esac
  set -- "$@" "$arg"
done

command -v git >/dev/null || fail "git is missing. Install it, then try again."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints where the source's releases are. A folder has none.
releases() {
  printf '%s\n' "${source:-$(git -C "$here" remote get-url origin 2>/dev/null)}" | sed -E -n '
    s#/*$##; s#\.git$##
    s#^(ssh|git)://([^/]*@)?([^/:]+)(:[0-9]+)?/#https://\3/#
    /:\/\//!s#^([^/]*@)?([^/:]+):/*#https://\2/#
    s#^(https?://)([^/]*@)?(.*)#\1\3/releases/download#p'
}

# Prints the name that a release gives this system's binary of a version.
binary_name() {
  case $(uname -m) in
    arm64) processor=aarch64 ;;
    *) processor=$(uname -m) ;;
  esac
  case $(uname -s) in
    Darwin) echo "brain-$1-$processor-apple-darwin" ;;
    *) echo "brain-$1-$processor-unknown-linux-gnu" ;;
  esac
}

# Whoever has changed the checkout, or is on a branch of their own, wants that and not the release.
is_as_published() {
  [ -e "$here/.git" ] || return 0
  [ -z "$(git -C "$here" status --porcelain --untracked-files=no)" ] || return 1
  git -C "$here" merge-base --is-ancestor HEAD origin/HEAD 2>/dev/null ||
    git -C "$here" merge-base --is-ancestor HEAD "v$1" 2>/dev/null
}

# Leaves a verified binary in $work/brain. Returns 1 if there is none to be had, and stops if one fails a check.
download() {
  base=$(releases)
  [ -z "$must_build" ] && [ -n "$base" ] && [ -f "$signers" ] || return 1
  command -v curl >/dev/null && command -v ssh-keygen >/dev/null || return 1
  version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$here/Cargo.toml" | head -n 1)
  is_as_published "$version" || return 1
  name=$(binary_name "$version")
  for file in SHA256SUMS SHA256SUMS.sig; do
    curl -fsL --connect-timeout 30 --max-time 120 -o "$work/$file" "$base/v$version/$file" || return 1
  done

  # A bare public key lacks the name that this format opens with.
  sed -E 's/^(ssh-|ecdsa-|sk-)/maintainer &/' "$signers" >"$work/signers"
  signer=$(ssh-keygen -Y find-principals -s "$work/SHA256SUMS.sig" -f "$work/signers" 2>/dev/null | head -n 1)
  ssh-keygen -Y verify -n brain-release -I "$signer" -s "$work/SHA256SUMS.sig" -f "$work/signers" \
    <"$work/SHA256SUMS" >/dev/null 2>&1 ||
    fail "the checksums of $version are not signed by a pinned signer. Nothing was changed; --build compiles it instead."
  wanted=$(awk -v name="$name" '$2 == name || $2 == "*" name { print $1; exit }' "$work/SHA256SUMS")
  [ -n "$wanted" ] || return 1

  say "downloading $name, signed by $signer."
  curl -fsSL --connect-timeout 30 -o "$work/brain" "$base/v$version/$name" || fail "the download failed. Try again."
  found=$({ sha256sum || shasum -a 256; } <"$work/brain" 2>/dev/null | cut -d ' ' -f 1)
  [ "$found" = "$wanted" ] ||
    fail "$name does not have the checksum that was signed. Nothing was changed; --build compiles it instead."
  chmod +x "$work/brain"
  "$work/brain" version >/dev/null 2>&1
}

build() {
  [ -n "$must_build" ] || say "there is no signed binary for this checkout and system, so it is built here."
  command -v cargo >/dev/null || fail "cargo is missing. Install Rust with rustup, then try again."
  command -v "${CC:-cc}" >/dev/null || fail "a C compiler is missing. Install gcc, clang or Xcode's command line tools."
  needed=$(sed -n 's/^rust-version = "1\.\([0-9]*\).*/\1/p' "$here/Cargo.toml")
  found=$(cargo --version | sed 's/^cargo 1\.\([0-9]*\).*/\1/')
  [ "$found" -ge "$needed" ] || fail "Rust 1.$needed or later is needed, and this is 1.$found. Run rustup update."
  target=${CARGO_TARGET_DIR:-$here/target}
  cargo build --release --locked --manifest-path "$here/Cargo.toml" --target-dir "$target"
  program=$target/release/brain
}

program=$work/brain
download || build
"$program" install --from "$here" "$@"

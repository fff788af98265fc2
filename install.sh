#!/bin/sh
# Builds brain, and hands over to it. Its options pass through: --yes, --without OFFER, --signers FILE and more.
set -eu

fail() {
  printf 'install.sh: %s\n' "$1" >&2
  exit 1
}

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
for arg in "$@"; do
  case $arg in
    -h | --help)
      echo "usage: ./install.sh [--yes] [--with OFFER] [--without OFFER] [--source URL] [--signers FILE] [--bin DIR]"
      echo "OFFER is one of: hooks agents mcp statusline completions man timer"
      exit 0
      ;;
  esac
done

command -v cargo >/dev/null || fail "cargo is missing. Install Rust with rustup, then try again."
command -v "${CC:-cc}" >/dev/null || fail "a C compiler is missing. Install gcc, clang or Xcode's command line tools."
command -v git >/dev/null || fail "git is missing. Install it, then try again."
needed=$(sed -n 's/^rust-version = "1\.\([0-9]*\).*/\1/p' "$here/Cargo.toml")
found=$(cargo --version | sed 's/^cargo 1\.\([0-9]*\).*/\1/')
[ "$found" -ge "$needed" ] || fail "Rust 1.$needed or later is needed, and this is 1.$found. Run rustup update."

target=${CARGO_TARGET_DIR:-$here/target}
cargo build --release --locked --manifest-path "$here/Cargo.toml" --target-dir "$target"
exec "$target/release/brain" install --from "$here" "$@"

# A signed tag becomes a release: four binaries, their checksums, and a signature of those.
# The secret RELEASE_SIGNING_KEY holds a private SSH key whose public half is in .allowed_signers.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
      - name: Check that a pinned signer signed the tag
        run: |
          git fetch --force --no-tags origin "refs/tags/$GITHUB_REF_NAME:refs/tags/$GITHUB_REF_NAME"
          git -c gpg.ssh.allowedSignersFile=.allowed_signers verify-tag "$GITHUB_REF_NAME"

  build:
    needs: verify
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Build
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal
          rustup default "$version"
          case "$TARGET" in
            *-linux-*) .ci/build-linux ;;
            *) cargo build --release --locked --target "$TARGET" ;;
          esac
      - name: Test the binary, and name it
        run: |
          brain=target/$TARGET/release/brain
          test "$("$brain" version)" = "brain ${GITHUB_REF_NAME#v}"
          "$brain" selftest
          mkdir dist
          cp "$brain" "dist/brain-${GITHUB_REF_NAME#v}-$TARGET"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Sign the checksums
        env:
          KEY: ${{ secrets.RELEASE_SIGNING_KEY }}
        run: |
          (umask 077 && printf '%s\n' "$KEY" >"$RUNNER_TEMP/key")
          .ci/sign-release dist "$RUNNER_TEMP/key" .allowed_signers
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git fetch --force --no-tags origin "refs/tags/$GITHUB_REF_NAME:refs/tags/$GITHUB_REF_NAME"
          git tag --list --format='%(contents:subject)%0a%0a%(contents:body)' "$GITHUB_REF_NAME" >"$RUNNER_TEMP/notes"
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file "$RUNNER_TEMP/notes" dist/*

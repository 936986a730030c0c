# shellcheck shell=bash
# A Rust that has the standard library for macOS. It stays off PATH: only .ci/check-macos uses it.
if [ ! -x "$SASTMARK_CI_TOOLS/macos/bin/cargo" ]; then
  micromamba create -q -y -p "$SASTMARK_CI_TOOLS/macos" -c conda-forge rust=1.96.0 rust-std-aarch64-apple-darwin=1.96.0
fi

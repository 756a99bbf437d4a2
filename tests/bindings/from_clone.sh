#!/bin/sh
# Clones the last commit by its git URL, installs it, deletes the clone, and follows the docs.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet "file://$PWD" "$work/clone"

# Only the dependencies are reused: cargo builds relata anew, because its files are newer.
mkdir -p "$work/clone/target/release"
for folder in .fingerprint build deps; do
  cp -a "target/release/$folder" "$work/clone/target/release"
done
make -C "$work/clone" install install-java PREFIX="$work/prefix"
rm -rf "$work/clone"
python3 tests/bindings/follow_docs.py "$work/prefix"

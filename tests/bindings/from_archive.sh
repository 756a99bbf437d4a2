#!/bin/sh
# Unpacks the archive outside the checkout, and follows the docs with it. The argument is the archive.
set -eu
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
tar -xzf "$1" -C "$work" --strip-components=1

"$work/bin/relata" info > /dev/null
bytes=$(wc -c < "$work/lib/librelata.so")
test "$bytes" -lt 20000000
echo "ok the stripped library has $bytes bytes"
python3 tests/bindings/follow_docs.py "$work"

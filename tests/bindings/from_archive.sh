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

python3 -m zipfile --extract "$work/share/java/relata.jar" "$work/jar"
for folder in share/doc/relata jar/META-INF; do
  grep -q 'WordNet 3.0 Copyright' "$work/$folder/NOTICE"
  test -s "$work/$folder/LICENSE-MIT"
done
echo "ok the archive and the jar carry the licences and WordNet's notice"

sh tests/bindings/english.sh "$work"
python3 tests/bindings/follow_docs.py "$work"

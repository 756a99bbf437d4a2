#!/bin/sh
# Installs the last commit by its git URL into an empty environment, and uses it elsewhere.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/venv"

# Only the dependencies are reused: cargo builds relata anew, because its files are newer.
mkdir -p "$work/target/release"
for folder in .fingerprint build deps; do
  cp -a "target/release/$folder" "$work/target/release"
done
# Like a user, it has none of this make's variables, and so fetches the CUDA compiler.
env -u NVCC -u MAKEFLAGS CARGO_TARGET_DIR="$work/target" \
  "$work/venv/bin/pip" install --quiet "git+file://$PWD"
rm -rf "$work/target"

cd "$work"
text='Ilse Varga was born in Lisbon.'
venv/bin/python -c "import relata; print(relata.open('english').extract('$text'))" | grep Lisbon
echo "$text" | venv/bin/relata extract english - | grep -q Lisbon
echo "ok pip installs the package, the command and the ready model from a git URL"

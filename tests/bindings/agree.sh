#!/bin/sh
# Every language gives the same bits. Arguments: a model, then the runners of C, C++, Java and Go.
set -eu
cases=tests/bindings/cases.tsv
model=$1 c=$2
shift
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

$c teach $cases "$work/index"
$c ask $cases "$work/index" > "$work/index.expected"
$c ask $cases "$model" > "$work/model.expected"
# Agreeing on nothing would prove nothing.
grep -q ' n:' "$work/index.expected"
grep -q ' m:' "$work/model.expected"
test "$(grep -c '^error' "$work/model.expected")" = 4

# Each language reads the index that the one before it wrote, so Go reads Java's.
for runner in "$@" "$c"; do
  $runner ask $cases "$model" > "$work/model.found"
  $runner ask $cases "$work/index" > "$work/index.found"
  diff "$work/model.expected" "$work/model.found"
  diff "$work/index.expected" "$work/index.found"
  rm "$work/index"
  $runner teach $cases "$work/index"
done
echo "ok C, C++, Java and Go give the same scores and neighbours, and read each other's indexes"

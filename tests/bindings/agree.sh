#!/bin/sh
# Every language gives the same bits. Arguments: a model, C's runner, and then other languages'.
set -eu
cases=tests/bindings/cases.tsv
joint=tests/fixtures/model-v2
model=$1 c=$2
shift
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

$c teach $cases "$work/index"
$c ask $cases "$work/index" > "$work/index.expected"
$c ask $cases "$model" > "$work/model.expected"
$c extract $cases "$model" > "$work/facts.expected"
$c paper $cases "$model" > "$work/paper.expected"
$c text $cases - > "$work/text.expected"
$c extract $cases $joint > "$work/joint.expected"
# Agreeing on nothing would prove nothing.
grep -q ' n:' "$work/index.expected"
grep -q ' m:' "$work/model.expected"
test "$(grep -c '^error' "$work/model.expected")" = 9
test "$(grep -c '^skipped' "$work/model.expected")" = 5
grep -q '^Zoë Li 2-10$' "$work/text.expected"
grep -q ' 1 0$' "$work/paper.expected"
test "$(grep -c ' 1 0$' "$work/model.expected")" = 0
grep -q ' a:' "$work/index.expected"
grep -q '^Q𠮷/PER works_at Acme/ORG [0-9a-f]* e:1 ' "$work/facts.expected"
grep -q ' e:2 ' "$work/facts.expected"
grep -q ' e:2 ' "$work/joint.expected"
test "$(grep -c '^notice' "$work/facts.expected")" = 8

# Each language reads the index that the one before it wrote, so Go reads Java's.
for runner in "$@" "$c"; do
  $runner ask $cases "$model" > "$work/model.found"
  $runner ask $cases "$work/index" > "$work/index.found"
  $runner extract $cases "$model" > "$work/facts.found"
  $runner paper $cases "$model" | diff "$work/paper.expected" -
  $runner extract $cases $joint | diff "$work/joint.expected" -
  $runner text $cases - | diff "$work/text.expected" -
  $c ask $cases "$work/index.snapshot" | diff "$work/index.expected" -
  diff "$work/facts.expected" "$work/facts.found"
  diff "$work/model.expected" "$work/model.found"
  diff "$work/index.expected" "$work/index.found"
  rm "$work/index" "$work/index.snapshot"
  $runner teach $cases "$work/index"
done
echo "ok $# languages give the same scores, neighbours and facts, and read each other's indexes"

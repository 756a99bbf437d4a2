#!/bin/sh
# Prints each binding's time over C's. Arguments: the runners of C, C++, Java and Go.
set -eu
cases=tests/bindings/cases.tsv
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

$1 teach $cases "$work/index"
# The languages take turns, so that a change in the machine's load falls on all of them.
for round in 1 2 3; do
  for runner in "$@"; do
    $runner time $cases "$work/index" > "$work/times"
    paste -s "$work/times" >> "$work/table"
  done
done
awk '{
  row = (NR - 1) % 4 + 1
  if (NR <= 4 || $1 < single[row]) single[row] = $1
  if (NR <= 4 || $2 < batch[row]) batch[row] = $2
} END {
  split("C C++ Java Go", names)
  print "µs an item, and the overhead over C\n        batches of 1   batches of 256"
  for (row = 1; row <= 4; row++)
    printf "%-5s %6.2f (%+.2f)   %6.2f (%+.2f)\n", names[row],
      single[row], single[row] - single[1], batch[row], batch[row] - batch[1]
}' "$work/table"

#!/bin/sh
# The shared library as a file, and the C example against the command.
# Arguments: the build folder, and the example's program.
set -eu
library=$1/librelata.so
model=tests/fixtures/pytorch/entities
data=tests/fixtures/pytorch/bags.jsonl

readelf -d "$library" | grep -q 'SONAME.*\[librelata.so.1\]'
readelf -d "$library" | grep -q NODELETE
test -z "$(readelf -d "$library" | grep NEEDED | grep -Ev 'lib(c|m|dl|rt|pthread|gcc_s)\.so|ld-linux')"
echo "ok it has its SONAME, is never unloaded, and needs only the C runtime"

from_c=$(python3 examples/to_tsv.py $data | "$2" $model | awk -F '\t' '{printf "%s %.5f\n", $2, $3}')
from_command=$("$1/relata" predict $model $data --bags | python3 -c '
import json, sys
for row in map(json.loads, sys.stdin):
    print(row["relation"], format(row["score"], ".5f"))')
test -n "$from_c"
test "$from_c" = "$from_command"
echo "ok the C example and the command give the same answers"

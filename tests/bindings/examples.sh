#!/bin/sh
# The C++ and Java examples find facts. Go's has its own test. The argument is the command.
set -eu
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
"$1" index examples/sample/train.jsonl --out "$work/index" > /dev/null

python3 examples/to_tsv.py examples/sample/train.jsonl > "$work/documents"
target/bindings/search_indexer "$work/index" < "$work/documents" > "$work/postings"
grep -q '^founded:Microsoft	0' "$work/postings"
echo "ok the search indexer lists a fact's documents"

printf '%s\n' 'No entities.' '{Amazon} was founded by [Jeff Bezos] as an online bookshop.' |
  java -cp target/relata.jar:target/bindings PipelineStage "$work/index" > "$work/facts" 2> "$work/skipped"
test "$(cat "$work/facts")" = 'Fact[head=Jeff Bezos, relation=founded, tail=Amazon]'
grep -q 'No entities.*is empty' "$work/skipped"
echo "ok the pipeline stage gives facts, and skips a bad sentence"

#!/bin/sh
# The name `english`, from an installation that was moved. The argument is its folder.
set -eu
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp tests/bindings/english.c tests/bindings/English.java "$work"
cd "$work"

mkdir links
ln -s "$1/bin/relata" "$1/lib/librelata.so.1" "$1/share/java/relata.jar" links
links/relata info english | grep -q "^folder  *$(realpath "$1")/share/relata/models/english"

# By a relative path and through a link, and the program then leaves its directory.
cc english.c -o english-c -I"$1/include" -L"$1/lib" -lrelata
LD_LIBRARY_PATH=links ./english-c

mkdir tmp apart
cp "$1/share/java/relata.jar" apart
javac -cp links/relata.jar English.java
java="java -XX:TieredStopAtLevel=1 -Drelata.tmpdir=tmp"
$java -cp links/relata.jar:. English
$java -cp "apart/relata.jar:$1/share/java/relata-english.jar:." English
$java -cp apart/relata.jar:. English 2>&1 | grep -q 'as relata-english.jar'
rmdir tmp

grep -q 'CC BY-SA 4.0' "$1/share/doc/relata/NOTICE"
python3 -m zipfile --extract "$1/share/java/relata-english.jar" jar
grep -q 'CC BY-SA 4.0' jar/META-INF/NOTICE
cmp jar/META-INF/english.md "$1/share/doc/relata/docs/english.md"
echo "ok the command, C and Java open the ready model by its name, and it has its licence and card"

package relata_test

import (
	"os"
	"path/filepath"
	"testing"

	"relata"
)

func TestAKnowledgeBaseMarksFactsAsKnownOrNew(t *testing.T) {
	index := must(relata.NewIndex(nil))
	defer index.Close()
	must(index.Add(ctx, relata.Example{Instance: founded, Label: "founder"},
		relata.Example{Instance: instance(founded.Text, "Acme", "Ana"), Label: "NA"}))
	path := filepath.Join(t.TempDir(), "facts.csv")
	must(0, os.WriteFile(path, []byte("Zoe,founder,Orbis\nLee,left,Nova\n"), 0o600))
	ofFile := must(relata.OpenKnowledgeBase(path, nil))
	finder := must(ofFile.NewFinder(nil))
	defer finder.Close()
	inMemory := must(relata.NewKnowledgeBase([]relata.Triple{{Head: "Lee", Relation: "founder", Tail: "Nova"}}, finder))
	defer inMemory.Close()

	story := []relata.Document{{Text: "Lee founded Nova. Zoe founded Orbis."}}
	marks := func(known *relata.KnowledgeBase) []bool {
		facts := must(index.Extract(ctx, story, &relata.ExtractOptions{Finder: finder, Known: known})).Facts
		return []bool{facts[0].Known, facts[1].Known}
	}
	equal(t, marks(ofFile), []bool{false, true})
	equal(t, marks(inMemory), []bool{true, false})
	ofFile.Close()
	equal(t, errorOf(index.Extract(ctx, story, &relata.ExtractOptions{Known: ofFile})), relata.ErrClosed)
}

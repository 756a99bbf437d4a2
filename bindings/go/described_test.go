package relata_test

import (
	"testing"

	"relata"
)

func TestDescriptionsGivenAtRunTimeReplaceTheFolders(t *testing.T) {
	folder := must(relata.Open("../../tests/fixtures/model-v2-described", nil))
	founding := relata.Description{Relation: "founded", Text: "{head} founded {tail}."}
	owning := relata.Description{Relation: "owns", Text: "{head} owns {tail}.", HeadKind: "ORG", TailKind: "PER", Symmetric: true}
	own := must(folder.Describing([]relata.Description{founding}))
	defer own.Close()
	typed := must(folder.Describing([]relata.Description{owning}))
	defer typed.Close()
	is(t, errorOf(folder.Describing([]relata.Description{{Relation: "owns", Text: "{head} owns."}})), relata.ErrInvalidInput)
	is(t, errorOf(openModel(t).Describing([]relata.Description{founding})), relata.ErrUnsupported)
	want := must(folder.Classify(ctx, founded)).Scores[1]
	folder.Close()

	prediction := must(own.Classify(ctx, founded))
	equal(t, prediction.Labels, []string{"NA", "founded"})
	equal(t, prediction.Scores[1], want)
	equal(t, prediction.Evidence.Descriptions, map[string]string{"founded": founding.Text})

	// The weights are random, so any score must do.
	lenient := must(typed.WithThreshold(1e-9))
	defer lenient.Close()
	document := relata.Document{Text: founded.Text, Mentions: []relata.Mention{
		{Entity: relata.Entity{Start: 0, End: 3, Kind: "PER"}},
		{Entity: relata.Entity{Start: 12, End: 16, Kind: "ORG"}},
	}}
	fact := must(lenient.Extract(ctx, []relata.Document{document}, nil)).Facts[0]
	equal(t, fact.Relation, "owns")
	equal(t, fact.Description, owning.Text)
}

package relata_test

import (
	"context"
	"fmt"
	"testing"

	"relata"
)

// taughtIndex knows that Ana founded Acme, and that Acme did not found Ana.
func taughtIndex(t *testing.T) *relata.Index {
	index := must(relata.NewIndex(nil))
	t.Cleanup(func() { index.Close() })
	must(index.Add(ctx,
		relata.Example{Instance: founded, Label: "founder"},
		relata.Example{Instance: instance(founded.Text, "Acme", "Ana"), Label: "NA"}))
	return index
}

func TestABadDocumentGetsANoticeAndTheRestAreRead(t *testing.T) {
	finder := must(relata.OpenRecognizer("../../tests/bindings/recognizer", nil))
	defer finder.Close()
	found := must(taughtIndex(t).Extract(ctx, []relata.Document{
		{Text: "Ana \xff"},
		{Text: "Ana", Mentions: []relata.Mention{{Entity: relata.Entity{Start: -1, End: 3}}}},
		{Text: "😀 It rained. Lee founded Acme"},
	}, &relata.ExtractOptions{Finder: finder}))

	equal(t, len(found.Notices), 2)
	for i, notice := range found.Notices {
		equal(t, notice, relata.Notice{Document: i, Err: notice.Err})
		is(t, notice.Err, relata.ErrInvalidInput)
	}
	score := found.Facts[0].Score
	equal(t, found.Facts, []relata.Fact{{
		Head: "Lee", HeadKind: "PER", Relation: "founder", Tail: "Acme", TailKind: "ORG",
		Score: score, Engine: relata.IndexEngine,
		Supports: []relata.Support{{
			Document: 2, Sentence: relata.Span{Start: 16, End: 32}, Score: score,
			Head: relata.Span{Start: 16, End: 19}, Tail: relata.Span{Start: 28, End: 32},
		}},
	}})
}

func TestACrowdedSentenceGetsANotice(t *testing.T) {
	var crowded relata.Document
	for i := range 40 {
		crowded.Text += fmt.Sprintf("%02d ", i)
		crowded.Mentions = append(crowded.Mentions, relata.Mention{Entity: relata.Entity{Start: 3 * i, End: 3*i + 2}})
	}
	notice := must(taughtIndex(t).Extract(ctx, []relata.Document{crowded}, nil)).Notices[0]
	is(t, notice.Err, relata.ErrLimit)
	equal(t, notice.Sentence, relata.Span{End: 119})
}

func TestFailedExtractionsHaveKinds(t *testing.T) {
	index := taughtIndex(t)
	unknown := &relata.ExtractOptions{TypeRules: []relata.TypeRule{{Relation: "owner"}}}
	is(t, errorOf(index.Extract(ctx, nil, unknown)), relata.ErrInvalidArgument)
	is(t, errorOf(relata.NewNameFinder([]relata.Name{{Name: "\xff"}}, nil)), relata.ErrInvalidInput)
	is(t, errorOf(relata.OpenRecognizer("no/such/model", nil)), relata.ErrIO)
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	is(t, errorOf(index.Extract(cancelled, nil, nil)), context.Canceled)
}

func TestACascadeOutlivesItsPartsAndTakesCorrections(t *testing.T) {
	index, engine := taughtIndex(t), openModel(t)
	cascade := must(index.Cascade(engine, 0))
	strict := must(cascade.WithThreshold(1))
	defer strict.Close()
	engine.Close()
	is(t, errorOf(index.Cascade(engine, 0)), relata.ErrClosed)
	cascade.Close()
	index.Close()

	before := must(strict.Classify(ctx, left))
	equal(t, before.Engine, relata.ModelEngine)
	equal(t, before.Accepted, nil)
	must(strict.Add(ctx, relata.Example{Instance: left, Label: "quit", Correction: true}))
	after := must(strict.Classify(ctx, left))
	equal(t, after.Engine, relata.IndexEngine)
	equal(t, after.Accepted, []string{"quit"})
}

func TestAPrecisionNeedsFittedThresholds(t *testing.T) {
	index, unseen := taughtIndex(t), instance("Lee founded Nova last year", "Lee", "Nova")
	is(t, errorOf(index.WithPrecision(0.9)), relata.ErrUnsupported)
	validation := repeat(relata.Example{Instance: unseen, Label: "founder"}, 20)
	is(t, index.FitThresholds(ctx, validation[1:]), relata.ErrInvalidInput)
	wrong := relata.Example{Instance: instance("Zoe founded Nova last year", "Zoe", "Nova"), Label: "NA"}
	is(t, index.FitThresholds(ctx, append(validation, repeat(wrong, 10)...)), nil)
	for precision, want := range map[float32][]string{0.5: {"founder"}, 0.99: nil} {
		precise := must(index.WithPrecision(precision))
		equal(t, must(precise.Classify(ctx, unseen)).Accepted, want)
		precise.Close()
	}
}

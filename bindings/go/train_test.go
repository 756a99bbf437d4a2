package relata_test

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"relata"
)

var bagsFile = relata.Files{"../../tests/fixtures/pytorch/bags.jsonl"}

func twoEpochs() relata.TrainOptions {
	return relata.TrainOptions{Encoder: "../../tests/fixtures/families/distilbert", Epochs: 2, Batch: 8}
}

func TestACancelledRunResumesAndItsModelIsMeasured(t *testing.T) {
	out, options := filepath.Join(t.TempDir(), "model"), twoEpochs()
	short, cancel := context.WithCancel(ctx)
	defer cancel()
	options.Seed = new(uint64)
	options.OnProgress = func(news relata.Progress) {
		if news.Step == 2 {
			cancel()
		}
	}
	equal(t, errorOf(relata.Train(short, bagsFile, out, options)), context.Canceled)

	var heard []relata.Progress
	options.OnProgress = func(news relata.Progress) { heard = append(heard, news) }
	run := must(relata.Train(ctx, bagsFile, out, options))
	first, last := heard[0], heard[len(heard)-1]
	equal(t, first.Kind, relata.Resumed)
	equal(t, []int{first.Step, last.Epoch, last.Steps}, []int{2, 2, 6})
	equal(t, math.IsNaN(last.ValidationAUC), true)
	equal(t, strings.Contains(run.JSON, `"seed":0,`), true)

	engine := must(relata.Open(out, nil))
	defer engine.Close()
	equal(t, must(engine.Evaluate(ctx, bagsFile, nil)).Figures["items"], 21)
	equal(t, must(engine.Evaluate(ctx, bagsFile, &relata.EvaluateOptions{Bags: true})).Figures["items"], 5)
	equal(t, errors.Is(errorOf(engine.Evaluate(ctx, nil, nil)), relata.ErrInvalidArgument), true)
}

func TestAListenersPanicEndsTheRun(t *testing.T) {
	out, options := filepath.Join(t.TempDir(), "model"), twoEpochs()
	options.OnProgress = func(news relata.Progress) { panic(news.Step) }
	defer func() {
		equal[any](t, recover(), 1)
		equal(t, errors.Is(errorOf(relata.Open(out, nil)), relata.ErrIO), true)
	}()
	must(relata.Train(ctx, bagsFile, out, options))
}

func TestDataInMemoryTrainsBothKindsOfModel(t *testing.T) {
	out, options := filepath.Join(t.TempDir(), "model"), twoEpochs()
	rows := relata.Rows{
		{Instance: founded, Labels: []string{"founded"}},
		{Instance: instance("She runs Acme", "She", "Acme"), Labels: []string{"founded"}, HeadID: "Ana"},
		{Instance: left},
		{Instance: instance("Zoe left Acme", "Zoe", "Acme"), Labels: []string{"NA"}},
	}
	options.Bags = true
	equal(t, errors.Is(errorOf(relata.Train(ctx, rows, out, options)), relata.ErrInvalidInput), true)
	options.SkipBadRows = true
	run := must(relata.Train(ctx, rows, out, options))
	equal(t, []int{int(run.Figures["examples"]), run.BadRows}, []int{2, 1})
	equal(t, run.Messages, []string{"row 2: the row has no `relation`"})

	documents := relata.AnnotatedDocuments{{
		Text:      founded.Text,
		Mentions:  []relata.Mention{{Entity: founded.Head}, {Entity: founded.Tail}},
		Relations: []relata.Relation{{Head: 0, Tail: 1, Label: "owns"}},
	}}
	options = twoEpochs()
	options.Joint = true
	must(relata.Train(ctx, documents, out, options))
	engine := must(relata.Open(out, nil))
	defer engine.Close()
	equal(t, must(engine.Labels(ctx)), []string{"NA", "owns"})
	equal(t, must(engine.Evaluate(ctx, documents, &relata.EvaluateOptions{Facts: true})).Figures["texts"], 1)
}

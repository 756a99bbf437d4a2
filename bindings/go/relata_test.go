package relata_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"relata"
)

const model = "../../tests/fixtures/pytorch/entities"

var (
	ctx     = context.Background()
	founded = instance("Ana founded Acme", "Ana", "Acme")
	works   = instance("Ana works at Acme", "Ana", "Acme")
	left    = instance("Ana left Acme", "Ana", "Acme")

	_ io.Closer = (*relata.Index)(nil)
)

func instance(text, head, tail string) relata.Instance {
	find := func(name string) relata.Entity {
		start := strings.Index(text, name)
		return relata.Entity{Start: start, End: start + len(name)}
	}
	return relata.Instance{Text: text, Head: find(head), Tail: find(tail)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func is(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

func openModel(t *testing.T) *relata.Engine {
	engine := must(relata.Open(model, &relata.Options{Device: relata.CPU, MemoryBudget: 1 << 20}))
	t.Cleanup(func() { engine.Close() })
	return engine
}

func TestAModelDescribesItself(t *testing.T) {
	engine := openModel(t)
	info := engine.Info()
	equal(t, info, relata.Info{Device: relata.CPU, DeviceReason: info.DeviceReason, VectorWidth: 12, TreeLeaves: 6, HasModel: true})
	equal(t, must(engine.Labels(ctx)), []string{"NA", "founded", "works_at"})
	equal(t, len(must(engine.ScoreBags(ctx, nil))), 0)
}

func TestInt8MovesScoresALittle(t *testing.T) {
	quick := must(relata.Open(model, &relata.Options{Device: relata.CPU, Int8: true}))
	defer quick.Close()
	moved := must(quick.Classify(ctx, founded)).Score - must(openModel(t).Classify(ctx, founded)).Score
	equal(t, moved != 0 && moved*moved < 0.05*0.05, true)
}

func TestBadItemsFailAlone(t *testing.T) {
	engine := openModel(t)
	negative, notText := founded, founded
	negative.Head.Start = -1
	notText.Text = "Ana \xffounded Acme"
	batch := []relata.Instance{negative, notText, {}, founded}
	predictions, vectors := must(engine.Score(ctx, batch)), must(engine.Encode(ctx, batch))
	for i := range 3 {
		is(t, predictions[i].Err, relata.ErrInvalidInput)
		is(t, vectors[i].Err, relata.ErrInvalidInput)
	}
	equal(t, predictions[3], must(engine.Classify(ctx, founded)))
	is(t, errorOf(engine.Classify(ctx, negative)), relata.ErrInvalidInput)
}

func TestFailedCallsHaveKinds(t *testing.T) {
	is(t, errorOf(relata.Open("no/such/model", nil)), relata.ErrIO)
	is(t, errorOf(relata.Open(model, &relata.Options{MaxCalls: -1})), relata.ErrInvalidArgument)
	is(t, errorOf(relata.NewIndex(&relata.IndexOptions{Features: 9})), relata.ErrInvalidArgument)
	is(t, errorOf(relata.OpenIndexReadOnly(model)), relata.ErrUnsupported)
	is(t, relata.SetThreads(1<<20), relata.ErrInvalidArgument)
	is(t, errorOf(openModel(t).Cosines(ctx, []relata.Vector{{}})), relata.ErrInvalidArgument)
}

func TestTheStagesAddUpToScoring(t *testing.T) {
	engine := openModel(t)
	bag := relata.Bag{founded, works, left}
	whole := must(engine.ScoreBags(ctx, []relata.Bag{bag}))[0]
	vectors := must(engine.Encode(ctx, bag))
	equal(t, must(engine.Fuse(ctx, [][]relata.Vector{vectors}))[0].Scores, whole.Scores)
	row := must(engine.Cosines(ctx, vectors))[1]
	if sum, weight := row[0]+row[1]+row[2], whole.Evidence.Sentences[1].Weight; math.Abs(float64(sum-weight)) > 1e-5 {
		t.Errorf("the cosines add up to %v, but the weight is %v", sum, weight)
	}
}

func TestAnIndexLearnsAndItsReaderCatchesUp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "index")
	writer := must(relata.OpenIndex(path, &relata.IndexOptions{Negative: strings.Clone("nothing")}))
	defer writer.Close()
	reader := must(relata.OpenIndexReadOnly(path))
	defer reader.Close()
	is(t, errorOf(relata.OpenIndex(path, nil)), relata.ErrBusy)
	is(t, errorOf(reader.Delete(ctx, "one")), relata.ErrReadOnly)

	added := must(writer.Add(ctx,
		relata.Example{Instance: founded, Label: "founder", ID: "one", Correction: true},
		relata.Example{Instance: left}))
	equal(t, added[0], relata.Write{ID: "one"})
	is(t, added[1].Err, relata.ErrInvalidInput)
	equal(t, must(reader.Classify(ctx, founded)).Relation, "")
	equal(t, must(reader.Refresh()), true)
	equal(t, must(reader.Classify(ctx, founded)).Evidence.Neighbours,
		[]relata.Neighbour{{ID: "one", Label: "founder", Examples: 1, Similarity: 1, Correction: true}})
	equal(t, must(reader.IndexInfo()), relata.IndexInfo{Examples: 1, Distinct: 1, Corrections: 1})

	is(t, must(writer.Relabel(ctx, relata.Relabelling{ID: "one", Label: "nothing"}))[0].Err, nil)
	equal(t, must(writer.Classify(ctx, founded)).Negative, true)
	is(t, must(writer.Delete(ctx, "one"))[0].Err, nil)
	is(t, must(writer.Delete(ctx, "one"))[0].Err, relata.ErrNotFound)
}

type panickingWriter struct{ lines []string }

func (w *panickingWriter) Write(line []byte) (int, error) {
	w.lines = append(w.lines, string(line))
	panic("from the handler")
}

func TestALoggerMayPanicAndBeRemoved(t *testing.T) {
	var log panickingWriter
	relata.SetLogger(slog.New(slog.NewTextHandler(&log, nil)))
	openModel(t)
	relata.SetLogger(nil)
	openModel(t)
	if len(log.lines) != 1 || !strings.Contains(log.lines[0], "runs on cpu") {
		t.Errorf("logged %q", log.lines)
	}
}

func TestANeighbourHasItsTextOnRequest(t *testing.T) {
	index := must(relata.NewIndex(nil))
	defer index.Close()
	showing := must(index.WithNeighbourTexts())
	defer showing.Close()
	taught := works
	taught.Tail.Kind = "ORG"
	must(showing.Add(ctx, relata.Example{Instance: taught, Label: "works_at"}))
	equal(t, must(showing.Classify(ctx, taught)).Evidence.Neighbours[0].Instance, taught)
}

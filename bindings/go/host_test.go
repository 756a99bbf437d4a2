package relata_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"relata"
)

func TestGoroutinesGetTheirOwnErrors(t *testing.T) {
	engine := openModel(t)
	want := must(engine.Classify(ctx, founded))
	var callers sync.WaitGroup
	for end := 100; end < 300; end++ {
		callers.Add(1)
		go func() {
			defer callers.Done()
			bad := founded
			bad.Tail.End = end
			predictions := must(engine.Score(ctx, []relata.Instance{bad, founded}))
			if err := predictions[0].Err; !strings.Contains(fmt.Sprint(err), fmt.Sprintf("12..%d ", end)) {
				t.Errorf("the span that ends at %d got %v", end, err)
			}
			equal(t, predictions[1], want)
		}()
	}
	callers.Wait()
}

func repeat[T any](item T, times int) (batch []T) {
	for range times {
		batch = append(batch, item)
	}
	return batch
}

// closeDuring closes a handle twice while goroutines repeat a call, until each gets ErrClosed.
func closeDuring(t *testing.T, handle io.Closer, call func() error) {
	var busy, stopped sync.WaitGroup
	for range 4 {
		busy.Add(1)
		stopped.Add(1)
		go func() {
			defer stopped.Done()
			err := call()
			busy.Done()
			for err == nil {
				err = call()
			}
			is(t, err, relata.ErrClosed)
		}()
	}
	busy.Wait()
	is(t, handle.Close(), nil)
	is(t, handle.Close(), nil)
	stopped.Wait()
}

func TestCloseLetsCallsFinishAndRefusesLaterOnes(t *testing.T) {
	engine := openModel(t)
	want, batch := must(engine.Classify(ctx, founded)), repeat(founded, 200)
	closeDuring(t, engine, func() error {
		predictions, err := engine.Score(ctx, batch)
		if err == nil {
			equal(t, predictions[199], want)
		}
		return err
	})
}

func TestAFinderMayBeClosedDuringACall(t *testing.T) {
	index, finder := taughtIndex(t), must(relata.NewNameFinder([]relata.Name{{Name: "Ana"}, {Name: "Acme"}}, nil))
	documents := repeat(relata.Document{Text: founded.Text}, 200)
	closeDuring(t, finder, func() error {
		found, err := index.Extract(ctx, documents, &relata.ExtractOptions{Finder: finder})
		if err == nil {
			equal(t, len(found.Facts), 200)
		}
		return err
	})
}

func TestACallThatHoldsAHandleTwiceDoesNotDeadlockWithClose(t *testing.T) {
	both := must(taughtIndex(t).Cascade(openModel(t), 0))
	closeDuring(t, both, func() error {
		again, err := both.Cascade(both.Engine, 0)
		if err != nil {
			return err
		}
		return again.Close()
	})
}

// lateContext is done, but hides that from the check that comes before a call.
type lateContext struct {
	context.Context
	asked atomic.Bool
}

func (c *lateContext) Err() error {
	if !c.asked.Swap(true) {
		return nil
	}
	return c.Context.Err()
}

func TestAContextStopsACall(t *testing.T) {
	engine := openModel(t)
	expired, cancel := context.WithTimeout(ctx, 0)
	defer cancel()
	is(t, errorOf(engine.Classify(expired, founded)), context.DeadlineExceeded)

	// The flag is raised on another goroutine, which a call may outrun, but not every time.
	for range 100 {
		if _, err := engine.Score(&lateContext{Context: expired}, repeat(founded, 5000)); err != nil {
			is(t, err, context.DeadlineExceeded)
			return
		}
	}
	t.Error("no call was stopped")
}

// The test runs itself again, with the library of tests/bindings/panicking.rs.
func TestAPanicComesBackAsAnError(t *testing.T) {
	if os.Getenv("RELATA_PANICKING") != "" {
		is(t, errorOf(relata.Open(model, nil)), relata.ErrInternal)
		is(t, must(relata.NewIndex(nil)).Close(), nil)
		return
	}
	folder := must(filepath.Abs("../../target/panicking"))
	if _, err := os.Stat(folder); err != nil {
		t.Skip("`make test-go` builds the library that panics")
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "RELATA_PANICKING=1", "LD_LIBRARY_PATH="+folder)
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

// Cases runs the shared cases. tests/bindings/README.md describes the arguments and the output.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"strings"
	"time"

	"relata"
)

var (
	ctx   = context.Background()
	digit = map[bool]int{true: 1}
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func read(path string) (examples []relata.Example, bags []relata.Bag) {
	content := strings.ReplaceAll(string(must(os.ReadFile(path))), "~", "\x00")
	lastBag := ""
	for _, line := range strings.Split(strings.TrimSpace(content), "\n") {
		fields := strings.Split(line, "\t")
		name, next := fields[1], relata.Instance{Text: fields[4]}
		must(fmt.Sscan(fields[2], &next.Head.Start, &next.Head.End, &next.Tail.Start, &next.Tail.End))
		switch {
		case fields[0] == "teach":
			examples = append(examples, relata.Example{Instance: next, Label: name})
		case name == lastBag:
			bags[len(bags)-1] = append(bags[len(bags)-1], next)
		default:
			bags, lastBag = append(bags, relata.Bag{next}), name
		}
	}
	return examples, bags
}

func printPrediction(prediction relata.Prediction) {
	if errors.Is(prediction.Err, relata.ErrInvalidInput) {
		fmt.Println("error 2") // RELATA_STATUS_INVALID_INPUT
		return
	}
	if must(prediction, prediction.Err).Relation == "" {
		fmt.Print("-")
	}
	fmt.Print(prediction.Relation)
	bits, evidence := math.Float32bits, prediction.Evidence
	for _, score := range prediction.Scores {
		fmt.Printf(" %x", bits(score))
	}
	for _, s := range evidence.Sentences {
		fmt.Printf(" s:%x:%x:%d:%d:%d", bits(s.Score), bits(s.Weight), s.Depth, s.DuplicateOf, digit[s.Truncated])
	}
	for _, m := range evidence.Merges {
		fmt.Printf(" m:%d:%d", m.Heavy, m.Light)
	}
	for _, n := range evidence.Neighbours {
		fmt.Printf(" n:%s:%s:%d:%d:%x", n.ID, n.Label, n.Examples, n.Sentence, bits(n.Similarity))
	}
	fmt.Printf(" %d %d\n", digit[evidence.Reduced], digit[evidence.Truncated])
}

func printTime(engine *relata.Engine, instance relata.Instance, size int) {
	batch := make([]relata.Instance, size)
	for i := range batch {
		batch[i] = instance
		// Real texts are distinct, and each must be pinned.
		batch[i].Text = strings.Clone(instance.Text)
	}
	best := time.Hour
	for range 200 {
		start := time.Now()
		for done := 0; done < 256; done += size {
			must(engine.Score(ctx, batch))
		}
		best = min(best, time.Since(start))
	}
	fmt.Printf("%.2f\n", best.Seconds()*1e6/256)
}

func main() {
	mode, path := os.Args[1], os.Args[3]
	examples, bags := read(os.Args[2])
	if mode == "teach" {
		index := must(relata.OpenIndex(path, nil))
		defer index.Close()
		must(index.Add(ctx, examples...))
		return
	}
	engine := must(relata.Open(path, &relata.Options{Device: relata.CPU}))
	defer engine.Close()
	if mode == "ask" {
		for _, prediction := range must(engine.ScoreBags(ctx, bags)) {
			printPrediction(prediction)
		}
		return
	}
	if err := relata.SetThreads(1); err != nil {
		log.Fatal(err)
	}
	printTime(engine, bags[0][0], 1)
	printTime(engine, bags[0][0], 256)
}

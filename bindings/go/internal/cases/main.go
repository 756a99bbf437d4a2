// Cases runs the shared cases. tests/bindings/README.md describes the arguments and the output.
package main

import (
	"cmp"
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
	bits  = math.Float32bits
	digit = map[bool]int{true: 1}
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

type cases struct {
	examples  []relata.Example
	bags      []relata.Bag
	documents []relata.Document
	names     []relata.Name
	named     []relata.Instance
}

func read(path string) (all cases) {
	content := strings.ReplaceAll(string(must(os.ReadFile(path))), "~", "\x00")
	lastBag := ""
	for _, line := range strings.Split(strings.TrimSpace(content), "\n") {
		fields := strings.Split(line, "\t")
		name, next := fields[1], relata.Instance{Text: fields[4]}
		must(fmt.Sscan(fields[2], &next.Head.Start, &next.Head.End, &next.Tail.Start, &next.Tail.End))
		switch {
		case fields[0] == "teach":
			all.examples = append(all.examples, relata.Example{Instance: next, Label: name})
		case fields[0] == "bare":
			all.documents = append(all.documents, relata.Document{Text: next.Text, Mentions: []relata.Mention{}})
		case fields[0] != "ask":
			all.addDocument(next, name, fields[0] == "given")
		case name == lastBag:
			all.bags[len(all.bags)-1] = append(all.bags[len(all.bags)-1], next)
		default:
			all.bags, lastBag = append(all.bags, relata.Bag{next}), name
		}
	}
	return all
}

func (c *cases) addDocument(row relata.Instance, headID string, given bool) {
	row.Head.Kind, row.Tail.Kind = "PER", "ORG"
	document := relata.Document{Text: row.Text}
	for _, m := range []relata.Mention{{Entity: row.Head, ID: headID}, {Entity: row.Tail}} {
		if given {
			document.Mentions = append(document.Mentions, m)
		} else {
			c.names = append(c.names, relata.Name{Name: row.Text[m.Start:m.End], ID: m.ID, Kind: m.Kind})
		}
	}
	if !given {
		c.named = append(c.named, row)
	}
	c.documents = append(c.documents, document)
}

// status gives the RelataStatus of the one kind of failure that the cases have.
func status(err error) int {
	if !errors.Is(err, relata.ErrInvalidInput) {
		log.Fatal(err)
	}
	return 2
}

func printPrediction(prediction relata.Prediction) {
	for _, skipped := range prediction.Skipped {
		fmt.Println("skipped", skipped.Sentence, status(skipped.Err))
	}
	if prediction.Err != nil {
		fmt.Println("error", status(prediction.Err))
		return
	}
	fmt.Printf("%s e:%d", cmp.Or(prediction.Relation, "-"), prediction.Engine)
	evidence := prediction.Evidence
	for _, score := range prediction.Scores {
		fmt.Printf(" %x", bits(score))
	}
	for _, relation := range prediction.Accepted {
		fmt.Print(" a:", relation)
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

func printFacts(found relata.Extraction) {
	for _, f := range found.Facts {
		fmt.Printf("%s/%s %s %s/%s %x e:%d", f.Head, f.HeadKind, f.Relation, f.Tail, f.TailKind, bits(f.Score), f.Engine)
		for _, s := range f.Supports {
			fmt.Printf(" %d", s.Document)
			for _, span := range []relata.Span{s.Sentence, s.Head, s.Tail} {
				fmt.Printf(":%d-%d", span.Start, span.End)
			}
			fmt.Printf(":%x:%d%d%d", bits(s.Score), digit[s.Limited], digit[s.Truncated], digit[s.Reduced])
		}
		fmt.Println()
	}
	for _, notice := range found.Notices {
		fmt.Println("notice", notice.Document, status(notice.Err))
	}
}

func printExtractions(model *relata.Engine, all cases) {
	index := must(relata.NewIndex(nil))
	defer index.Close()
	must(index.Add(ctx, all.examples...))
	cascade := must(index.Cascade(model, 0.75))
	defer cascade.Close()
	lenient := must(cascade.WithThreshold(0.25))
	defer lenient.Close()
	finder := must(relata.NewNameFinder(all.names, &relata.NameOptions{IgnoreCase: true}))
	defer finder.Close()
	var rows []relata.NameRow
	for _, n := range all.names {
		rows = append(rows, relata.NameRow{Name: "unseen", ID: cmp.Or(n.ID, n.Name), Kind: n.Kind, Aliases: []string{n.Name}})
	}
	rowFinder := must(relata.NewNameRowFinder(rows, &relata.NameOptions{IgnoreCase: true}))
	defer rowFinder.Close()
	for _, options := range []*relata.ExtractOptions{
		{Finder: finder},
		{Finder: rowFinder, Merge: true},
		{Finder: finder, Unsplit: true, TypeRules: []relata.TypeRule{must(relata.ParseTypeRule("works_at=PER,ORG"))}},
		nil,
	} {
		printFacts(must(lenient.Extract(ctx, all.documents, options)))
	}
}

func printHead(row relata.Instance) {
	bytes := []relata.Span{{Start: row.Head.Start, End: row.Head.End}}
	head := must(relata.ConvertSpans(row.Text, bytes, relata.Bytes, relata.CodePoints))[0]
	fmt.Printf("%s %d-%d\n", must(relata.DefaultID(row.Text[row.Head.Start:row.Head.End])), head.Start, head.End)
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
	all := read(os.Args[2])
	if mode == "teach" {
		index := must(relata.OpenIndex(path, nil))
		defer index.Close()
		must(index.Add(ctx, all.examples...))
		if err := index.Snapshot(path + ".snapshot"); err != nil {
			log.Fatal(err)
		}
		return
	}
	if mode == "text" {
		for _, row := range all.named {
			printHead(row)
		}
		return
	}
	engine := must(relata.Open(path, &relata.Options{Device: relata.CPU, PaperScores: mode == "paper"}))
	defer engine.Close()
	switch mode {
	case "ask", "paper":
		for _, prediction := range must(engine.ScoreBags(ctx, all.bags)) {
			printPrediction(prediction)
		}
		for _, prediction := range must(engine.ScoreBagsSkippingBad(ctx, all.bags)) {
			printPrediction(prediction)
		}
	case "extract":
		printExtractions(engine, all)
	default:
		if err := relata.SetThreads(1); err != nil {
			log.Fatal(err)
		}
		printTime(engine, all.bags[0][0], 1)
		printTime(engine, all.bags[0][0], 256)
	}
}

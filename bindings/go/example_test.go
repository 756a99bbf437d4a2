package relata_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"relata"
)

func ExampleIndex_Add() {
	ctx := context.Background()
	index, err := relata.NewIndex(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer index.Close()

	head, tail := relata.Entity{Start: 0, End: 3}, relata.Entity{Start: 12, End: 16}
	taught := relata.Instance{Text: "Ana founded Acme", Head: head, Tail: tail}
	if _, err := index.Add(ctx, relata.Example{Instance: taught, Label: "founder", ID: "first"}); err != nil {
		log.Fatal(err)
	}
	prediction, err := index.Classify(ctx, relata.Instance{Text: "Lee founded Nova", Head: head, Tail: tail})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(prediction.Relation, "as in", prediction.Evidence.Neighbours[0].ID)
	// Output: founder as in first
}

func ExampleEngine_Score() {
	engine, err := relata.Open("../../tests/fixtures/pytorch/entities", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	head := relata.Entity{Start: 0, End: 3}
	predictions, err := engine.Score(context.Background(), []relata.Instance{
		{Text: "Ana founded Acme", Head: head, Tail: relata.Entity{Start: 12, End: 16}},
		{Text: "Ana left", Head: head, Tail: relata.Entity{Start: 12, End: 16}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, prediction := range predictions {
		if errors.Is(prediction.Err, relata.ErrInvalidInput) {
			fmt.Println("a bad item")
		} else {
			fmt.Println(len(prediction.Scores), "scores")
		}
	}
	// Output:
	// 3 scores
	// a bad item
}

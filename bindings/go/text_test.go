package relata_test

import (
	"testing"

	"relata"
)

func TestABadSpanIsNotConverted(t *testing.T) {
	for _, span := range []relata.Span{{Start: 1, End: 3}, {Start: -1, End: 2}, {End: 9}} {
		_, err := relata.ConvertSpans("😀 Ana", []relata.Span{span}, relata.UTF16, relata.Bytes)
		is(t, err, relata.ErrInvalidInput)
	}
}

func TestADefaultIDMayBeLongerThanItsMention(t *testing.T) {
	equal(t, must(relata.DefaultID("\u0958")), "\u0915\u093c")
	equal(t, must(relata.DefaultID("")), "")
	is(t, errorOf(relata.DefaultID("\xff")), relata.ErrInvalidInput)
}

func TestATypeRuleIsParsed(t *testing.T) {
	equal(t, must(relata.ParseTypeRule("founded=PER,")), relata.TypeRule{Relation: "founded", Head: "PER"})
	is(t, errorOf(relata.ParseTypeRule("founded")), relata.ErrInvalidArgument)
}

func TestANameListGivesAnIDOneType(t *testing.T) {
	rows := []relata.NameRow{{Name: "Ana", Kind: "PER"}, {Name: "Ana", Kind: "ORG"}}
	is(t, errorOf(relata.NewNameRowFinder(rows, nil)), relata.ErrInvalidInput)
}

package relata

// #include <relata.h>
import "C"

import (
	"context"
	"unsafe"
)

// A Document is a UTF-8 text of any length.
type Document struct {
	Text string
	// Mentions are its entities, or nil if they were not looked for. An empty slice that is not nil
	// says that it has none. A Finder reads only the documents that have no mentions.
	Mentions []Mention
}

// A Mention is a place in a document where an entity is named.
type Mention struct {
	Entity
	ID string // what identifies the entity across mentions; if empty, the mention's text
}

// A TypeRule limits a relation to a head's and a tail's type; empty means any. A relation may have
// several rules.
type TypeRule struct{ Relation, Head, Tail string }

// ExtractOptions say how to extract. The zero value, like nil, means the defaults.
type ExtractOptions struct {
	Finder    *Finder        // finds the entities of the documents that bring none
	Merge     bool           // gather a pair's sentences from all documents, and give each fact once
	Unsplit   bool           // take each document as one sentence
	TypeRules []TypeRule     // they replace what training saw, for the relations that they name
	Known     *KnowledgeBase // marks each fact as known or new
}

// An Extraction is what one call found.
type Extraction struct {
	Facts   []Fact // in the order of their documents
	Notices []Notice
}

// A Fact is a relation between two entities.
type Fact struct {
	Head     string // the subject's ID
	HeadKind string // empty if unknown
	Relation string // never the negative label
	Tail     string // the object's ID
	TailKind string
	Score    float32 // from 0 to 1
	Engine   EngineKind
	Supports []Support // from 1 to 10, the strongest first
	// Description is the one that fired. It is empty unless the engine is a described one.
	Description string
	Known       bool // whether the options' knowledge base has it
}

// A Span is Text[Start:End] of a document.
type Span struct{ Start, End int }

// A Support is a sentence that states a fact.
type Support struct {
	Document             int // its position in the call
	Sentence, Head, Tail Span
	Score                float32 // what this sentence alone scores for the relation
	Limited              bool    // it had so many entities that some of its pairs were not asked
	Truncated            bool    // the engine read only the part of it around the entities
	Reduced              bool    // other sentences of its bag were left out, as in Evidence
}

// A Notice names a document or a sentence that was passed over, whole or in part.
type Notice struct {
	Document int  // its position in the call
	Sentence Span // zero if the whole document was refused
	Err      error
}

// Extract finds the facts in documents. A bad document gets a notice, and the rest are read.
func (e *Engine) Extract(ctx context.Context, documents []Document, options *ExtractOptions) (Extraction, error) {
	if options == nil {
		options = &ExtractOptions{}
	}
	finder, releaseFinder, err := options.Finder.borrow()
	if err != nil {
		return Extraction{}, err
	}
	defer releaseFinder()
	known, releaseKnown, err := options.Known.borrow()
	if err != nil {
		return Extraction{}, err
	}
	defer releaseKnown()
	var pins pinner
	defer pins.Unpin()
	raw, rawOptions := convert(documents, pins.document), pins.extractOptions(options)
	rawOptions.known = known
	var out *C.RelataFacts
	err = e.callUntil(ctx, func(cancel *C.RelataCancel, failure errorOut) C.RelataStatus {
		return C.relata_engine_extract(e.handle, finder, first(raw), count(raw), &rawOptions, cancel, &out, failure)
	})
	if err != nil {
		return Extraction{}, err
	}
	return takeFacts(out), nil
}

func (p *pinner) document(document Document) C.RelataDocument {
	mentions := convert(document.Mentions, func(mention Mention) C.RelataMention {
		return C.RelataMention{entity: p.entity(mention.Entity), id: p.text(mention.ID)}
	})
	raw := C.RelataDocument{text: p.text(document.Text), mentions: pinSlice(p, mentions), mention_count: count(mentions)}
	if document.Mentions != nil && len(mentions) == 0 {
		// Only a pointer that is not null says "no entities".
		raw.mentions = pinSlice(p, make([]C.RelataMention, 1))
	}
	return raw
}

func (p *pinner) extractOptions(options *ExtractOptions) C.RelataExtractOptions {
	var raw C.RelataExtractOptions
	C.relata_extract_options_init(&raw, C.sizeof_RelataExtractOptions)
	raw.merge, raw.unsplit = oneIf(options.Merge), oneIf(options.Unsplit)
	rules := convert(options.TypeRules, func(rule TypeRule) C.RelataTypeRule {
		return C.RelataTypeRule{relation: p.text(rule.Relation), head: p.text(rule.Head), tail: p.text(rule.Tail)}
	})
	raw.type_rules, raw.type_rule_count = pinSlice(p, rules), count(rules)
	return raw
}

// takeFacts copies facts and notices, and frees them.
func takeFacts(handle *C.RelataFacts) Extraction {
	defer C.relata_facts_free(handle)
	view := C.RelataFactsView{size: C.sizeof_RelataFactsView}
	C.relata_facts_view(handle, &view, nil)
	supports := convert(unsafe.Slice(view.supports, view.support_count), func(s C.RelataSupport) Support {
		return Support{
			int(s.document), goSpan(s.sentence), goSpan(s.head), goSpan(s.tail), float32(s.score),
			bool(s.limited), bool(s.truncated), bool(s.reduced),
		}
	})
	facts := convert(unsafe.Slice(view.facts, view.count), func(f C.RelataFact) Fact {
		start, end := f.first_support, f.first_support+f.support_count
		return Fact{goString(f.head), goString(f.head_kind), goString(f.relation), goString(f.tail),
			goString(f.tail_kind), float32(f.score), EngineKind(f.engine), supports[start:end:end], "", false}
	})
	known := unsafe.Slice(view.known, view.count)
	for i, description := range unsafe.Slice(view.descriptions, view.count) {
		facts[i].Description, facts[i].Known = goString(description), bool(known[i])
	}
	notice := func(n C.RelataNotice) Notice {
		return Notice{int(n.document), goSpan(n.sentence), &Error{kinds[n.status], C.GoString(n.message)}}
	}
	return Extraction{
		Facts:   facts,
		Notices: convert(unsafe.Slice(view.notices, view.notice_count), notice),
	}
}

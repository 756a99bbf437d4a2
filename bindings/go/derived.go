package relata

// #include <relata.h>
import "C"

// WithThreshold returns another handle to the engine, which accepts every relation that scores at
// least threshold. Close each handle, in any order.
func (e *Engine) WithThreshold(threshold float32) (*Engine, error) {
	return e.derive(func(out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_engine_with_threshold(e.handle, C.float(threshold), out, failure)
	})
}

// WithPrecision returns another handle to the engine, which accepts each relation from the score at
// which it reached that precision on validation data. It needs fitted thresholds. Close each handle,
// in any order.
func (e *Engine) WithPrecision(precision float32) (*Engine, error) {
	return e.derive(func(out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_engine_with_precision(e.handle, C.float(precision), out, failure)
	})
}

// WithRelations returns another handle to the engine, which accepts only these relations. An unknown
// name is an error. Close each handle, in any order.
func (e *Engine) WithRelations(relations ...string) (*Engine, error) {
	var pins pinner
	defer pins.Unpin()
	raw := convert(relations, pins.text)
	return e.derive(func(out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_engine_with_relations(e.handle, first(raw), count(raw), out, failure)
	})
}

// WithRelations is [Engine.WithRelations] for a handle that can still learn.
func (x *Index) WithRelations(relations ...string) (*Index, error) {
	return asIndex(x.Engine.WithRelations(relations...))
}

// WithNeighbourTexts returns another handle to the engine, whose evidence has each neighbour's
// Instance. Scoring with it reads the index's file. Close each handle, in any order.
func (e *Engine) WithNeighbourTexts() (*Engine, error) {
	return e.derive(func(out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_engine_with_neighbour_texts(e.handle, out, failure)
	})
}

// WithNeighbourTexts is [Engine.WithNeighbourTexts] for a handle that can still learn.
func (x *Index) WithNeighbourTexts() (*Index, error) { return asIndex(x.Engine.WithNeighbourTexts()) }

// WithThreshold is [Engine.WithThreshold] for a handle that can still learn.
func (x *Index) WithThreshold(threshold float32) (*Index, error) {
	return asIndex(x.Engine.WithThreshold(threshold))
}

// WithPrecision is [Engine.WithPrecision] for a handle that can still learn.
func (x *Index) WithPrecision(precision float32) (*Index, error) {
	return asIndex(x.Engine.WithPrecision(precision))
}

// Cascade returns both engines as one: the index answers where its best score is at least sure, or
// 0.95 if that is 0, and model answers the rest. The cascade shares them. Close all three, in any
// order.
func (x *Index) Cascade(model *Engine, sure float32) (*Index, error) {
	if err := model.refs.acquire(); err != nil {
		return nil, err
	}
	defer model.refs.release()
	return asIndex(x.derive(func(out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_engine_cascade(x.handle, model.handle, C.float(sure), out, failure)
	}))
}

// A Description is a relation in words. A relation may have several.
type Description struct {
	Relation  string
	Text      string // such as "{head} works for {tail}."
	HeadKind  string // the head's type; empty for any
	TailKind  string
	Symmetric bool // it holds both ways
}

// Describing returns another engine, which shares this one's encoder and judges these relations in
// place of the folder's. It needs a folder from "relata describe". Close each engine, in any order.
func (e *Engine) Describing(descriptions []Description) (*Engine, error) {
	var pins pinner
	defer pins.Unpin()
	raw := convert(descriptions, pins.description)
	return e.derive(func(out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_engine_describe(e.handle, first(raw), count(raw), out, failure)
	})
}

func (p *pinner) description(description Description) C.RelataDescription {
	raw := C.RelataDescription{
		relation: p.text(description.Relation), text: p.text(description.Text),
		head_kind: p.text(description.HeadKind), tail_kind: p.text(description.TailKind),
	}
	if description.Symmetric {
		raw.symmetric = 1
	}
	return raw
}

// derive makes an engine from e, which stays open meanwhile.
func (e *Engine) derive(open func(**C.RelataEngine, errorOut) C.RelataStatus) (*Engine, error) {
	if err := e.refs.acquire(); err != nil {
		return nil, err
	}
	defer e.refs.release()
	return newEngine(open)
}

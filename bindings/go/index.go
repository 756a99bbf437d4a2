package relata

// #include <relata.h>
import "C"

import (
	"context"
	"unsafe"
)

// Features are what an index compares.
type Features uint32

const (
	RichFeatures  Features = C.RELATA_FEATURES_RICH  // relata's own
	PaperFeatures Features = C.RELATA_FEATURES_PAPER // only the paper's
)

// IndexOptions are the settings of a new index. The zero value, like nil, means the defaults.
type IndexOptions struct {
	Features   Features
	Hashes     int    // with PaperFeatures, the size of a MinHash signature, a multiple of Bands
	Bands      int    // how much a query reads, or with PaperFeatures the number of LSH bands
	Neighbours int    // how many neighbours vote
	Negative   string // the label that means "no relation"; by default a usual one, such as "NA"
}

// IndexInfo says what an index holds now.
type IndexInfo struct {
	Examples    int
	Distinct    int // distinct sets of features among them
	Corrections int
	Writable    bool
}

// An Example is an instance and one relation that holds in it.
type Example struct {
	Instance
	Label      string
	ID         string // what to relabel or delete it by; if empty, a hash of the other fields
	Correction bool   // it alone decides every query with the same features
}

// A Relabelling names a stored example, and the label that it should have.
type Relabelling struct{ ID, Label string }

// A Write is the outcome of adding, relabelling or deleting one example.
type Write struct {
	ID  string
	Err error
}

// An Index is the engine that learns by storing examples. Each write is one transaction, which
// counts in every query once it returns. A context can keep a write from starting, but not stop it.
type Index struct{ *Engine }

// OpenIndex opens a file as its one writer, and creates it with options if it is missing.
func OpenIndex(path string, options *IndexOptions) (*Index, error) {
	var pins pinner
	defer pins.Unpin()
	name := pins.text(path)
	return newIndex(options, func(raw *C.RelataIndexOptions, out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_index_open(name.data, name.length, raw, out, failure)
	})
}

// OpenIndexReadOnly opens a file beside its writer, if it has one.
func OpenIndexReadOnly(path string) (*Index, error) {
	engine, err := Open(path, nil)
	if err != nil {
		return nil, err
	}
	if !engine.info.HasIndex {
		engine.Close()
		return nil, &Error{ErrUnsupported, path + " is a model, not an index"}
	}
	return &Index{engine}, nil
}

// NewIndex makes an empty index that lives in memory until it is closed.
func NewIndex(options *IndexOptions) (*Index, error) {
	return newIndex(options, func(raw *C.RelataIndexOptions, out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_index_in_memory(raw, out, failure)
	})
}

func newIndex(options *IndexOptions, open func(*C.RelataIndexOptions, **C.RelataEngine, errorOut) C.RelataStatus) (*Index, error) {
	var pins pinner
	defer pins.Unpin()
	var raw C.RelataIndexOptions
	C.relata_index_options_init(&raw, C.sizeof_RelataIndexOptions)
	if options != nil {
		if err := checkOptions(options.Hashes, options.Bands, options.Neighbours); err != nil {
			return nil, err
		}
		raw.features = C.uint32_t(options.Features)
		raw.hashes = C.uint32_t(options.Hashes)
		raw.bands = C.uint32_t(options.Bands)
		raw.neighbours = C.uint32_t(options.Neighbours)
		raw.negative = pins.text(options.Negative)
	}
	return asIndex(newEngine(func(out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return open(&raw, out, failure)
	}))
}

func asIndex(engine *Engine, err error) (*Index, error) {
	if err != nil {
		return nil, err
	}
	return &Index{engine}, nil
}

// Add stores examples. Each replaces the one that had its ID.
func (x *Index) Add(ctx context.Context, examples ...Example) ([]Write, error) {
	var pins pinner
	defer pins.Unpin()
	raw := convert(examples, pins.example)
	return x.write(ctx, func(out **C.RelataWrites, failure errorOut) C.RelataStatus {
		return C.relata_index_add(x.handle, first(raw), count(raw), out, failure)
	})
}

// Relabel gives stored examples new labels.
func (x *Index) Relabel(ctx context.Context, changes ...Relabelling) ([]Write, error) {
	var pins pinner
	defer pins.Unpin()
	ids := convert(changes, func(change Relabelling) C.RelataText { return pins.text(change.ID) })
	labels := convert(changes, func(change Relabelling) C.RelataText { return pins.text(change.Label) })
	return x.write(ctx, func(out **C.RelataWrites, failure errorOut) C.RelataStatus {
		return C.relata_index_relabel(x.handle, first(ids), first(labels), count(ids), out, failure)
	})
}

// Delete removes the examples with these IDs.
func (x *Index) Delete(ctx context.Context, ids ...string) ([]Write, error) {
	var pins pinner
	defer pins.Unpin()
	raw := convert(ids, pins.text)
	return x.write(ctx, func(out **C.RelataWrites, failure errorOut) C.RelataStatus {
		return C.relata_index_delete(x.handle, first(raw), count(raw), out, failure)
	})
}

// FitThresholds fits and stores the index's thresholds. The examples must not be in the index, and
// must hold 20 facts or more. One bad example fails the call.
func (x *Index) FitThresholds(ctx context.Context, examples []Example) error {
	var pins pinner
	defer pins.Unpin()
	raw := convert(examples, pins.example)
	return x.callUntil(ctx, func(cancel *C.RelataCancel, failure errorOut) C.RelataStatus {
		return C.relata_index_fit_thresholds(x.handle, first(raw), count(raw), cancel, failure)
	})
}

// Refresh catches up with the file's writer, and says whether there was anything new.
func (x *Index) Refresh() (bool, error) {
	var changed C.bool
	err := x.call(func(failure errorOut) C.RelataStatus {
		return C.relata_index_refresh(x.handle, &changed, failure)
	})
	return bool(changed), err
}

// Snapshot copies the index's file to path, replacing any file there. It is safe beside any writer.
func (x *Index) Snapshot(path string) error {
	var pins pinner
	defer pins.Unpin()
	name := pins.text(path)
	return x.call(func(failure errorOut) C.RelataStatus {
		return C.relata_index_snapshot(x.handle, name.data, name.length, failure)
	})
}

// IndexInfo counts what the index holds.
func (x *Index) IndexInfo() (IndexInfo, error) {
	raw := C.RelataIndexInfo{size: C.sizeof_RelataIndexInfo}
	err := x.call(func(failure errorOut) C.RelataStatus {
		return C.relata_index_info(x.handle, &raw, failure)
	})
	return IndexInfo{int(raw.examples), int(raw.distinct), int(raw.corrections), raw.writable != 0}, err
}

func (p *pinner) example(example Example) C.RelataExample {
	raw := C.RelataExample{
		instance: p.instance(example.Instance),
		label:    p.text(example.Label),
		id:       p.text(example.ID),
	}
	if example.Correction {
		raw.flags = C.RELATA_EXAMPLE_CORRECTION
	}
	return raw
}

func (x *Index) write(ctx context.Context, function func(**C.RelataWrites, errorOut) C.RelataStatus) ([]Write, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var handle *C.RelataWrites
	if err := x.call(func(failure errorOut) C.RelataStatus { return function(&handle, failure) }); err != nil {
		return nil, err
	}
	defer C.relata_writes_free(handle)
	view := C.RelataWritesView{size: C.sizeof_RelataWritesView}
	C.relata_writes_view(handle, &view, nil)
	ids := unsafe.Slice(view.ids, view.count)

	writes := make([]Write, view.count)
	for i, status := range unsafe.Slice(view.statuses, view.count) {
		writes[i].ID = goString(ids[i])
		if status != C.RELATA_STATUS_OK {
			writes[i].Err = goError(C.relata_writes_error(handle, C.size_t(i)))
		}
	}
	return writes, nil
}

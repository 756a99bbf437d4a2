package relata

// #include <relata.h>
import "C"

import "runtime"

// A Name is one name of an entity. An alias is another Name with the same ID.
type Name struct {
	Name string
	ID   string // if empty, the name
	Kind string // such as "PER"; empty if unknown
}

// A NameRow is one row of a name list. White space around each string is ignored.
type NameRow struct {
	Name    string
	ID      string // if empty, the name
	Kind    string // such as "PER"; empty if unknown
	Aliases []string
}

// NameOptions say how names match. The zero value, like nil, means exactly.
type NameOptions struct{ IgnoreCase bool }

// A Finder finds entities in raw text, for [Engine.Extract].
type Finder struct {
	refs   refCount
	handle *C.RelataFinder
}

// NewNameFinder finds names as whole words, the longest first.
func NewNameFinder(names []Name, options *NameOptions) (*Finder, error) {
	var pins pinner
	defer pins.Unpin()
	raw := convert(names, func(name Name) C.RelataName {
		return C.RelataName{name: pins.text(name.Name), id: pins.text(name.ID), kind: pins.text(name.Kind)}
	})
	return newFinder(func(out **C.RelataFinder, failure errorOut) C.RelataStatus {
		return C.relata_finder_from_names(first(raw), count(raw), options.flags(), out, failure)
	})
}

// NewNameRowFinder is [NewNameFinder] for a name list. Rows with the same ID are one entity: it has
// the names of them all, and the type that any of them gives.
func NewNameRowFinder(rows []NameRow, options *NameOptions) (*Finder, error) {
	var pins pinner
	defer pins.Unpin()
	raw := convert(rows, func(row NameRow) C.RelataNameRow {
		aliases := convert(row.Aliases, pins.text)
		return C.RelataNameRow{
			name: pins.text(row.Name), id: pins.text(row.ID), kind: pins.text(row.Kind),
			aliases: pinSlice(&pins, aliases), alias_count: count(aliases),
		}
	})
	return newFinder(func(out **C.RelataFinder, failure errorOut) C.RelataStatus {
		return C.relata_finder_from_name_rows(first(raw), count(raw), options.flags(), out, failure)
	})
}

func (o *NameOptions) flags() C.uint64_t {
	if o != nil && o.IgnoreCase {
		return C.RELATA_NAMES_IGNORE_CASE
	}
	return 0
}

// OpenRecognizer opens the folder of a BERT token classifier. Of options, only the device counts.
func OpenRecognizer(path string, options *Options) (*Finder, error) {
	raw, err := options.toC()
	if err != nil {
		return nil, err
	}
	var pins pinner
	defer pins.Unpin()
	name := pins.text(path)
	return newFinder(func(out **C.RelataFinder, failure errorOut) C.RelataStatus {
		return C.relata_finder_open_recognizer(name.data, name.length, &raw, out, failure)
	})
}

func newFinder(open func(**C.RelataFinder, errorOut) C.RelataStatus) (*Finder, error) {
	var handle *C.RelataFinder
	if err := check(func(failure errorOut) C.RelataStatus { return open(&handle, failure) }); err != nil {
		return nil, err
	}
	finder := &Finder{handle: handle}
	runtime.SetFinalizer(finder, (*Finder).Close)
	return finder, nil
}

// Close waits for the calls in flight, then frees the finder. Later calls get [ErrClosed], and
// closing again does nothing. It always returns nil.
func (f *Finder) Close() error {
	f.refs.close(func() { C.relata_finder_free(f.handle) })
	return nil
}

// borrow keeps a finder open until release is called. A nil finder gives a nil handle.
func (f *Finder) borrow() (handle *C.RelataFinder, release func(), err error) {
	if f == nil {
		return nil, func() {}, nil
	}
	return f.handle, f.refs.release, f.refs.acquire()
}

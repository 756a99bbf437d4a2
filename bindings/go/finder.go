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

// NameOptions say how names match. The zero value, like nil, means exactly.
type NameOptions struct{ IgnoreCase bool }

// A Finder finds entities in raw text, for [Engine.Extract].
type Finder struct {
	gate   gate
	handle *C.RelataFinder
}

// NewNameFinder finds names as whole words, the longest first.
func NewNameFinder(names []Name, options *NameOptions) (*Finder, error) {
	var lent loan
	defer lent.Unpin()
	raw := convert(names, func(name Name) C.RelataName {
		return C.RelataName{name: lent.text(name.Name), id: lent.text(name.ID), kind: lent.text(name.Kind)}
	})
	var flags C.uint64_t
	if options != nil && options.IgnoreCase {
		flags = C.RELATA_NAMES_IGNORE_CASE
	}
	return newFinder(func(out **C.RelataFinder, failure errorOut) C.RelataStatus {
		return C.relata_finder_from_names(first(raw), count(raw), flags, out, failure)
	})
}

// OpenRecognizer opens the folder of a BERT token classifier. Of options, only the device counts.
func OpenRecognizer(path string, options *Options) (*Finder, error) {
	raw, err := options.toC()
	if err != nil {
		return nil, err
	}
	var lent loan
	defer lent.Unpin()
	name := lent.text(path)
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
	f.gate.close(func() { C.relata_finder_free(f.handle) })
	return nil
}

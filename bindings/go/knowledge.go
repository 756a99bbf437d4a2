package relata

// #include <relata.h>
import "C"

import "runtime"

// A Triple is one known fact. Its Head and Tail are names or IDs.
type Triple struct{ Head, Relation, Tail string }

// A KnowledgeBase holds facts that are already known, by which [Engine.Extract] tells them from new ones.
type KnowledgeBase struct {
	refs   refCount
	handle *C.RelataKnowledgeBase
}

// OpenKnowledgeBase reads a file, as the command's --kb does. names, which may be nil, is the name list
// that will find the mentions: a fact may call one of its entities by the ID or by any name.
func OpenKnowledgeBase(path string, names *Finder) (*KnowledgeBase, error) {
	var pins pinner
	defer pins.Unpin()
	name := pins.text(path)
	return newKnowledgeBase(names, func(finder *C.RelataFinder, out **C.RelataKnowledgeBase, failure errorOut) C.RelataStatus {
		return C.relata_knowledge_base_open(name.data, name.length, finder, out, failure)
	})
}

// NewKnowledgeBase is [OpenKnowledgeBase] for triples in memory.
func NewKnowledgeBase(triples []Triple, names *Finder) (*KnowledgeBase, error) {
	var pins pinner
	defer pins.Unpin()
	raw := convert(triples, func(triple Triple) C.RelataTriple {
		return C.RelataTriple{head: pins.text(triple.Head), relation: pins.text(triple.Relation), tail: pins.text(triple.Tail)}
	})
	return newKnowledgeBase(names, func(finder *C.RelataFinder, out **C.RelataKnowledgeBase, failure errorOut) C.RelataStatus {
		return C.relata_knowledge_base_from_triples(first(raw), count(raw), finder, out, failure)
	})
}

func newKnowledgeBase(names *Finder, open func(*C.RelataFinder, **C.RelataKnowledgeBase, errorOut) C.RelataStatus) (*KnowledgeBase, error) {
	finder, release, err := names.borrow()
	if err != nil {
		return nil, err
	}
	defer release()
	var handle *C.RelataKnowledgeBase
	if err := check(func(failure errorOut) C.RelataStatus { return open(finder, &handle, failure) }); err != nil {
		return nil, err
	}
	known := &KnowledgeBase{handle: handle}
	runtime.SetFinalizer(known, (*KnowledgeBase).Close)
	return known, nil
}

// NewFinder finds the knowledge base's entities by their names. Close both, in any order.
func (k *KnowledgeBase) NewFinder(options *NameOptions) (*Finder, error) {
	known, release, err := k.borrow()
	if err != nil {
		return nil, err
	}
	defer release()
	return newFinder(func(out **C.RelataFinder, failure errorOut) C.RelataStatus {
		return C.relata_finder_from_knowledge_base(known, options.flags(), out, failure)
	})
}

// Close waits for the calls in flight, then frees the knowledge base. Later calls get [ErrClosed], and
// closing again does nothing. It always returns nil.
func (k *KnowledgeBase) Close() error {
	k.refs.close(func() { C.relata_knowledge_base_free(k.handle) })
	return nil
}

// borrow is as that of a Finder.
func (k *KnowledgeBase) borrow() (handle *C.RelataKnowledgeBase, release func(), err error) {
	if k == nil {
		return nil, func() {}, nil
	}
	return k.handle, k.refs.release, k.refs.acquire()
}

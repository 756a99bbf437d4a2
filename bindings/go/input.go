package relata

// #include <relata.h>
import "C"

import (
	"runtime"
	"unsafe"
)

// An Entity is one mention: text[Start:End].
type Entity struct {
	Start, End int
	Kind       string // such as "PER"; empty if unknown
}

// An Instance is a text and two entities, which may come in either order, touch or overlap.
type Instance struct {
	Text string // UTF-8, at most 1 MiB
	Head Entity // the relation's subject
	Tail Entity // the relation's object
}

// A Bag is several sentences about one ordered pair of entities.
type Bag []Instance

// A pinner passes Go's strings to C without copying them, until Unpin.
type pinner struct{ runtime.Pinner }

func (p *pinner) text(text string) C.RelataText {
	if text == "" {
		return C.RelataText{}
	}
	data := unsafe.StringData(text)
	p.Pin(data)
	return C.RelataText{data: (*C.char)(unsafe.Pointer(data)), length: C.size_t(len(text))}
}

// pinSlice pins an array that C reaches through a struct: cgo pins only the arguments themselves.
func pinSlice[T any](p *pinner, items []T) *T {
	if len(items) == 0 {
		return nil
	}
	p.Pin(&items[0])
	return &items[0]
}

// A negative offset becomes a huge one, which the library refuses.
func (p *pinner) entity(entity Entity) C.RelataEntity {
	return C.RelataEntity{start: C.size_t(entity.Start), end: C.size_t(entity.End), kind: p.text(entity.Kind)}
}

func (p *pinner) instance(instance Instance) C.RelataInstance {
	return C.RelataInstance{
		text: p.text(instance.Text),
		head: p.entity(instance.Head),
		tail: p.entity(instance.Tail),
	}
}

// convert applies a function to each item.
func convert[From, To any](items []From, function func(From) To) []To {
	if len(items) == 0 {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = function(item)
	}
	return converted
}

// flatten lays bags end to end, and gives their sizes.
func flatten[B ~[]T, T any](bags []B) (members []T, sizes []C.size_t) {
	for _, bag := range bags {
		members = append(members, bag...)
		sizes = append(sizes, C.size_t(len(bag)))
	}
	return members, sizes
}

func oneIf(flag bool) C.uint32_t {
	if flag {
		return 1
	}
	return 0
}

func first[T any](items []T) *T { return unsafe.SliceData(items) }

func count[T any](items []T) C.size_t { return C.size_t(len(items)) }

func goString(text C.RelataText) string { return C.GoStringN(text.data, C.int(text.length)) }

// goFloats copies an array of the library's.
func goFloats(values *C.float, length C.size_t) []float32 {
	return append([]float32(nil), unsafe.Slice((*float32)(values), length)...)
}

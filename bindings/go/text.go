package relata

// #include <relata.h>
// #include <stdlib.h>
import "C"

import "unsafe"

// An OffsetUnit is what an offset counts. Every other function counts Bytes.
type OffsetUnit uint32

const (
	Bytes      OffsetUnit = C.RELATA_OFFSET_UNIT_BYTES
	CodePoints OffsetUnit = C.RELATA_OFFSET_UNIT_CODE_POINTS // runes, as Python and SQL count
	UTF16      OffsetUnit = C.RELATA_OFFSET_UNIT_UTF16       // as Java and JavaScript count
)

// ConvertSpans converts spans of text from one unit to another. Each must cover whole characters.
func ConvertSpans(text string, spans []Span, from, to OffsetUnit) ([]Span, error) {
	var pins pinner
	defer pins.Unpin()
	whole := pins.text(text)
	raw := convert(spans, func(span Span) C.RelataSpan {
		return C.RelataSpan{start: C.size_t(span.Start), end: C.size_t(span.End)}
	})
	err := check(func(failure errorOut) C.RelataStatus {
		return C.relata_convert_spans(whole.data, whole.length, first(raw), count(raw),
			C.uint32_t(from), C.uint32_t(to), first(raw), failure)
	})
	if err != nil {
		return nil, err
	}
	return convert(raw, goSpan), nil
}

// DefaultID returns the ID of an entity that was given none: its mention's text, in NFC and with
// single spaces.
func DefaultID(mention string) (string, error) {
	var pins pinner
	defer pins.Unpin()
	text, id := pins.text(mention), make([]byte, len(mention))
	for {
		var length C.size_t
		err := check(func(failure errorOut) C.RelataStatus {
			out := (*C.char)(unsafe.Pointer(first(id)))
			return C.relata_default_id(text.data, text.length, out, count(id), &length, failure)
		})
		if err != nil {
			return "", err
		}
		if length <= count(id) {
			return string(id[:length]), nil
		}
		id = make([]byte, length)
	}
}

// ParseTypeRule reads a rule such as "founded=PER,ORG".
func ParseTypeRule(rule string) (TypeRule, error) {
	// An empty tail points just past the text, which a pointer into Go's memory may not do.
	text := C.CString(rule)
	defer C.free(unsafe.Pointer(text))
	var raw C.RelataTypeRule
	err := check(func(failure errorOut) C.RelataStatus {
		return C.relata_type_rule_parse(text, C.size_t(len(rule)), &raw, failure)
	})
	return TypeRule{goString(raw.relation), goString(raw.head), goString(raw.tail)}, err
}

func goSpan(span C.RelataSpan) Span { return Span{int(span.start), int(span.end)} }

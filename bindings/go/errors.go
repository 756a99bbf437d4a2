package relata

// #cgo pkg-config: relata
// #include <relata.h>
import "C"

import (
	"context"
	"errors"
)

// The kinds of failure, for [errors.Is]. A cancelled call gives its context's error instead.
var (
	// The engine, the finder or the knowledge base was closed before the call.
	ErrClosed = errors.New("relata: closed")
	// The call itself is wrong, such as by an option out of range.
	ErrInvalidArgument = errors.New("relata: invalid argument")
	// An item is wrong: a bad span, invalid UTF-8.
	ErrInvalidInput = errors.New("relata: invalid input")
	// The operating system refused a read or a write.
	ErrIO = errors.New("relata: I/O error")
	// A stored model or index is cut off, inconsistent or not one of ours.
	ErrDamaged = errors.New("relata: damaged")
	// Well formed, but beyond this build or this engine.
	ErrUnsupported = errors.New("relata: unsupported")
	// A stated limit on size was passed.
	ErrLimit = errors.New("relata: limit")
	// The GPU is missing or failed.
	ErrDevice = errors.New("relata: device")
	// The GPU has no room, even for the smallest batch. The next call may succeed.
	ErrOutOfMemory = errors.New("relata: out of memory")
	// The arithmetic overflowed, so there is no score to give.
	ErrNumeric = errors.New("relata: numeric")
	// The engine was opened before a fork, and this is the child.
	ErrForked = errors.New("relata: forked")
	// A bug in relata.
	ErrInternal = errors.New("relata: internal")
	// No stored example has that id.
	ErrNotFound = errors.New("relata: not found")
	// Another engine holds the index file, or a model's queue is full. Try again later.
	ErrBusy = errors.New("relata: busy")
	// A write to an index that is open for reading.
	ErrReadOnly = errors.New("relata: read only")
	// An earlier fault left the engine unusable; open a new one.
	ErrFailed = errors.New("relata: failed")
)

var kinds = map[C.RelataStatus]error{
	C.RELATA_STATUS_INVALID_ARGUMENT: ErrInvalidArgument,
	C.RELATA_STATUS_INVALID_INPUT:    ErrInvalidInput,
	C.RELATA_STATUS_IO:               ErrIO,
	C.RELATA_STATUS_DAMAGED:          ErrDamaged,
	C.RELATA_STATUS_UNSUPPORTED:      ErrUnsupported,
	C.RELATA_STATUS_LIMIT:            ErrLimit,
	C.RELATA_STATUS_DEVICE:           ErrDevice,
	C.RELATA_STATUS_OUT_OF_MEMORY:    ErrOutOfMemory,
	C.RELATA_STATUS_NUMERIC:          ErrNumeric,
	C.RELATA_STATUS_FORKED:           ErrForked,
	C.RELATA_STATUS_INTERNAL:         ErrInternal,
	C.RELATA_STATUS_NOT_FOUND:        ErrNotFound,
	C.RELATA_STATUS_BUSY:             ErrBusy,
	C.RELATA_STATUS_READ_ONLY:        ErrReadOnly,
	C.RELATA_STATUS_FAILED:           ErrFailed,
	C.RELATA_STATUS_CANCELLED:        context.Canceled,
}

// Error is the failure of a call or of one item.
type Error struct {
	// Kind is one of the package's Err values, or nil for a kind that is newer than the package.
	Kind    error
	Message string
}

func (e *Error) Error() string { return "relata: " + e.Message }

// Unwrap returns the error's Kind.
func (e *Error) Unwrap() error { return e.Kind }

// goError copies an error of the library's.
func goError(failure *C.RelataError) error {
	return &Error{kinds[C.relata_error_status(failure)], C.GoString(C.relata_error_message(failure))}
}

// errorOut is the last parameter of a C function that can fail.
type errorOut = **C.RelataError

// check runs a C function, and takes over the error that it stores.
func check(function func(errorOut) C.RelataStatus) error {
	var failure *C.RelataError
	if function(&failure) == C.RELATA_STATUS_OK {
		return nil
	}
	defer C.relata_error_free(failure)
	return goError(failure)
}

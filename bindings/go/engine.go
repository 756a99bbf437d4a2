package relata

// #include <relata.h>
import "C"

import (
	"context"
	"errors"
	"runtime"
	"sync"
)

// A Device is where a model runs.
type Device uint32

const (
	Auto Device = C.RELATA_DEVICE_AUTO // the first GPU if it can run the model, or else the CPU
	CPU  Device = C.RELATA_DEVICE_CPU
	CUDA Device = C.RELATA_DEVICE_CUDA // a GPU, or an error
)

// Options say how to open a model. The zero value, like nil, means the defaults.
type Options struct {
	Device       Device
	GPU          int // with CUDA, which one, from 0
	MemoryBudget int // the most bytes of activations at one time; 0 sets no budget
	MaxCalls     int // the most calls running or waiting; one more gets ErrBusy
}

// Info holds the facts that do not change while an engine is open.
type Info struct {
	Device       Device // CPU or CUDA
	GPU          int
	DeviceReason string // the card's name, or why CUDA is not used
	VectorWidth  int    // 0 for an index
	TreeLeaves   int    // the most sentences of a Huffman tree; 0 if it cannot fuse vectors
	HasModel     bool
	HasIndex     bool
}

// An Engine is a model or an index, open for scoring.
type Engine struct {
	info   Info
	inUse  sync.RWMutex    // calls read-lock it
	handle *C.RelataEngine // nil once closed
}

// Open opens a model folder, or an index file for reading.
func Open(path string, options *Options) (*Engine, error) {
	var raw C.RelataOpenOptions
	C.relata_open_options_init(&raw, C.sizeof_RelataOpenOptions)
	if options != nil {
		if err := checkOptions(options.GPU, options.MaxCalls); err != nil {
			return nil, err
		}
		if options.MemoryBudget < 0 {
			return nil, &Error{ErrInvalidArgument, "the memory budget is negative"}
		}
		raw.device = C.uint32_t(options.Device)
		raw.gpu = C.uint32_t(options.GPU)
		raw.memory_budget = C.size_t(options.MemoryBudget)
		raw.max_calls = C.size_t(options.MaxCalls)
	}
	var lent loan
	defer lent.Unpin()
	name := lent.text(path)
	return newEngine(func(out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_engine_open(name.data, name.length, &raw, out, failure)
	})
}

// checkOptions refuses numbers that would wrap around in C's 32 bits.
func checkOptions(values ...int) error {
	for _, value := range values {
		if value < 0 || int(uint32(value)) != value {
			return &Error{ErrInvalidArgument, "an option is negative or too large"}
		}
	}
	return nil
}

func newEngine(open func(**C.RelataEngine, errorOut) C.RelataStatus) (*Engine, error) {
	var handle *C.RelataEngine
	if err := check(func(failure errorOut) C.RelataStatus { return open(&handle, failure) }); err != nil {
		return nil, err
	}
	raw := C.RelataEngineInfo{size: C.sizeof_RelataEngineInfo}
	err := check(func(failure errorOut) C.RelataStatus { return C.relata_engine_info(handle, &raw, failure) })
	if err != nil {
		C.relata_engine_close(handle)
		return nil, err
	}
	engine := &Engine{handle: handle, info: Info{
		Device:       Device(raw.device),
		GPU:          int(raw.gpu),
		DeviceReason: goString(raw.device_reason),
		VectorWidth:  int(raw.vector_width),
		TreeLeaves:   int(raw.tree_leaves),
		HasModel:     raw.has_model != 0,
		HasIndex:     raw.has_index != 0,
	}}
	runtime.SetFinalizer(engine, (*Engine).Close)
	return engine, nil
}

// Close waits for the calls in flight, then frees the engine. Later calls get [ErrClosed], and
// closing again does nothing. It always returns nil.
func (e *Engine) Close() error {
	e.inUse.Lock()
	defer e.inUse.Unlock()
	C.relata_engine_close(e.handle)
	e.handle = nil
	return nil
}

// Info says what the engine is, and where it runs.
func (e *Engine) Info() Info { return e.info }

// call runs a C function, during which e.handle stays open.
func (e *Engine) call(function func(errorOut) C.RelataStatus) error {
	e.inUse.RLock()
	defer e.inUse.RUnlock()
	if e.handle == nil {
		return ErrClosed
	}
	return check(function)
}

// callUntil is call for a function that takes a flag, which is raised when ctx is done.
func (e *Engine) callUntil(ctx context.Context, function func(*C.RelataCancel, errorOut) C.RelataStatus) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var cancel *C.RelataCancel
	if ctx.Done() != nil {
		cancel = C.relata_cancel_new()
		raised := make(chan struct{})
		stop := context.AfterFunc(ctx, func() {
			C.relata_cancel_raise(cancel)
			close(raised)
		})
		defer func() {
			// Stopping does not wait for a function that has already started.
			if !stop() {
				<-raised
			}
			C.relata_cancel_free(cancel)
		}()
	}
	err := e.call(func(failure errorOut) C.RelataStatus { return function(cancel, failure) })
	if errors.Is(err, context.Canceled) {
		return ctx.Err()
	}
	return err
}

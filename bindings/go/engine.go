package relata

// #include <relata.h>
import "C"

import (
	"context"
	"errors"
	"runtime"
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
	GPU          int  // with CUDA, which one, from 0
	MemoryBudget int  // the most bytes of activations at one time; 0 sets no budget
	MaxCalls     int  // the most calls running or waiting; one more gets ErrBusy
	Int8         bool // on the CPU, multiply in 8 bits, even if the model did not pass its int8 check
	PaperScores  bool // score a bag by the root of its tree alone, as the HFMRE paper does
	F32          bool // on the CPU, multiply in f32, even if the model passed that check
}

// Info holds the facts that do not change while an engine is open.
type Info struct {
	Device       Device // CPU or CUDA
	GPU          int
	DeviceReason string // the card's name, or why CUDA is not used
	VectorWidth  int    // 0 for an index
	TreeLeaves   int    // the most sentences of a Huffman tree; 0 for an index, or a model with no tree
	HasModel     bool
	HasIndex     bool
}

// An Engine is a model, an index or a cascade, open for scoring and extraction.
type Engine struct {
	info   Info
	refs   refCount
	handle *C.RelataEngine
}

// Open opens a model folder, or an index file for reading. The name "english" opens the ready model,
// unless a file or folder has that name.
func Open(path string, options *Options) (*Engine, error) {
	raw, err := options.toC()
	if err != nil {
		return nil, err
	}
	var pins pinner
	defer pins.Unpin()
	name := pins.text(path)
	return newEngine(func(out **C.RelataEngine, failure errorOut) C.RelataStatus {
		return C.relata_engine_open(name.data, name.length, &raw, out, failure)
	})
}

func (o *Options) toC() (C.RelataOpenOptions, error) {
	var raw C.RelataOpenOptions
	C.relata_open_options_init(&raw, C.sizeof_RelataOpenOptions)
	if o == nil {
		return raw, nil
	}
	if o.MemoryBudget < 0 {
		return raw, &Error{ErrInvalidArgument, "the memory budget is negative"}
	}
	raw.device = C.uint32_t(o.Device)
	raw.gpu = C.uint32_t(o.GPU)
	raw.memory_budget = C.size_t(o.MemoryBudget)
	raw.max_calls = C.size_t(o.MaxCalls)
	if o.Int8 {
		raw.int8 = 1
	}
	if o.F32 {
		raw.f32 = 1
	}
	if o.PaperScores {
		raw.paper_scores = 1
	}
	return raw, checkOptions(o.GPU, o.MaxCalls)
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
	e.refs.close(func() { C.relata_engine_close(e.handle) })
	return nil
}

// Info says what the engine is, and where it runs.
func (e *Engine) Info() Info { return e.info }

// call runs a C function, during which e.handle stays open.
func (e *Engine) call(function func(errorOut) C.RelataStatus) error {
	if err := e.refs.acquire(); err != nil {
		return err
	}
	defer e.refs.release()
	return check(function)
}

// callUntil is call for a function that takes a flag, which is raised when ctx is done.
func (e *Engine) callUntil(ctx context.Context, function func(*C.RelataCancel, errorOut) C.RelataStatus) error {
	if err := e.refs.acquire(); err != nil {
		return err
	}
	defer e.refs.release()
	return checkUntil(ctx, function)
}

// checkUntil is callUntil for a function that needs no engine.
func checkUntil(ctx context.Context, function func(*C.RelataCancel, errorOut) C.RelataStatus) error {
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
	err := check(func(failure errorOut) C.RelataStatus { return function(cancel, failure) })
	if errors.Is(err, context.Canceled) {
		return ctx.Err()
	}
	return err
}

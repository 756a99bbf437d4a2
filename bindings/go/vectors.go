package relata

// #include <relata.h>
import "C"

import (
	"context"
	"fmt"
	"unsafe"
)

// A Vector is a model's encoding of one instance, which may be stored and fused later.
type Vector struct {
	Values []float32 // Info.VectorWidth of them
	// Key is a hash of the sentence's tokens, or 0 if they are unknown. With it, fusing scores exactly
	// as the sentences do.
	Key       uint64
	Truncated bool  // the text was cut to fit the model's window
	Err       error // if not nil, the item failed, and the other fields are zero
}

// Encode gives a model's vector for each instance.
func (e *Engine) Encode(ctx context.Context, instances []Instance) ([]Vector, error) {
	var pins pinner
	defer pins.Unpin()
	raw := convert(instances, pins.instance)
	var out *C.RelataVectors
	err := e.callUntil(ctx, func(cancel *C.RelataCancel, failure errorOut) C.RelataStatus {
		return C.relata_engine_encode(e.handle, first(raw), count(raw), cancel, &out, failure)
	})
	if err != nil {
		return nil, err
	}
	return takeVectors(out), nil
}

// Cosines gives the cosine of every pair of vectors.
func (e *Engine) Cosines(ctx context.Context, vectors []Vector) ([][]float32, error) {
	values, _, err := e.pack(vectors)
	if err != nil {
		return nil, err
	}
	n := len(vectors)
	flat := make([]float32, n*n)
	err = e.callUntil(ctx, func(cancel *C.RelataCancel, failure errorOut) C.RelataStatus {
		return C.relata_engine_cosines(e.handle, (*C.float)(first(values)), count(vectors), cancel,
			(*C.float)(first(flat)), failure)
	})
	if err != nil {
		return nil, err
	}
	rows := make([][]float32, n)
	for i := range rows {
		rows[i] = flat[i*n : (i+1)*n : (i+1)*n]
	}
	return rows, nil
}

// Fuse fuses and scores each bag of vectors. Keys count only if every vector has one.
func (e *Engine) Fuse(ctx context.Context, bags [][]Vector) ([]Prediction, error) {
	vectors, sizes := flatten(bags)
	values, keys, err := e.pack(vectors)
	if err != nil {
		return nil, err
	}
	var out *C.RelataPredictions
	err = e.callUntil(ctx, func(cancel *C.RelataCancel, failure errorOut) C.RelataStatus {
		return C.relata_engine_fuse(e.handle, (*C.float)(first(values)), first(keys), count(vectors),
			first(sizes), count(sizes), cancel, &out, failure)
	})
	if err != nil {
		return nil, err
	}
	predictions, _ := takePredictions(out)
	return predictions, nil
}

// pack lays vectors end to end. The library takes their width on trust, so it is checked here.
func (e *Engine) pack(vectors []Vector) (values []float32, keys []C.uint64_t, err error) {
	width := e.info.VectorWidth
	values = make([]float32, 0, len(vectors)*width)
	for i, vector := range vectors {
		// An index has no width, and refuses the call itself.
		if width != 0 && len(vector.Values) != width {
			message := fmt.Sprintf("vector %d has %d floats; the model's have %d", i, len(vector.Values), width)
			return nil, nil, &Error{ErrInvalidArgument, message}
		}
		values = append(values, vector.Values...)
		if vector.Key != 0 {
			keys = append(keys, C.uint64_t(vector.Key))
		}
	}
	if len(keys) < len(vectors) {
		keys = nil
	}
	return values, keys, nil
}

// takeVectors copies vectors, and frees them.
func takeVectors(handle *C.RelataVectors) []Vector {
	defer C.relata_vectors_free(handle)
	view := C.RelataVectorsView{size: C.sizeof_RelataVectorsView}
	C.relata_vectors_view(handle, &view, nil)
	values := goFloats(view.values, view.count*view.width)
	keys, truncated := unsafe.Slice(view.keys, view.count), unsafe.Slice(view.truncated, view.count)

	vectors := make([]Vector, view.count)
	for i, status := range unsafe.Slice(view.statuses, view.count) {
		if status != C.RELATA_STATUS_OK {
			vectors[i].Err = goError(C.relata_vectors_error(handle, C.size_t(i)))
			continue
		}
		start, end := i*int(view.width), (i+1)*int(view.width)
		vectors[i] = Vector{Values: values[start:end:end], Key: uint64(keys[i]), Truncated: bool(truncated[i])}
	}
	return vectors
}

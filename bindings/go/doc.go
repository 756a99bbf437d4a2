// Package relata finds relations between entities in text, inside the calling process.
//
// [Open] gives an [Engine] for a trained model, and [OpenIndex] an [Index] that learns from
// examples. Either scores given entity pairs, or with a [Finder] extracts facts from raw text.
// Offsets count bytes, as slicing a string does. All three types are safe for concurrent use, and
// calls to one model from many goroutines are merged into batches.
//
// A bad item does not fail its batch: it gets its own Err, and the rest are answered. Results are
// plain Go values, which outlive their engine.
//
// The package links to librelata through cgo, and finds it with pkg-config.
package relata

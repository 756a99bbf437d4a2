package relata

// #include <relata.h>
// extern bool relataGoProgress(void*, RelataProgress*);
import "C"

import (
	"context"
	"runtime/cgo"
	"time"
	"unsafe"
)

// TrainOptions are the options of "relata train". Set either Encoder or FromModel. Any other field
// that is zero has its default; the pointers are those for which 0 is a choice.
type TrainOptions struct {
	Encoder      string // the folder of a pretrained encoder
	FromModel    string // the folder of a model to train further
	TrainEncoder *bool  // whether FromModel's encoder changes; by default, if the data covers its relations

	Joint       bool   // learn entities and relations together, from whole texts
	Bags        bool   // learn from all rows about one entity pair together
	SkipBadRows bool   // leave out bad rows; otherwise they fail the call before the first step
	Negative    string // the label that means "no relation"; by default a usual one, such as "NA"

	Epochs     int      // passes over the data
	Batch      int      // bags in a step, or windows for a joint model
	Window     int      // the most tokens of a sentence, or of a joint model's window
	Rate       float32  // the encoder's peak learning rate
	Dropout    *float32 // the share of activations dropped
	Validation *float32 // the share held out to pick the best epoch
	Seed       *uint64  // the same seed gives the same model

	// These take the words of the command's options of the same names.
	Pooling, Markers, Aggregator, Classifier string

	Alpha  *float32 // with the Aggregator "tree", what the lighter node of a merge is scaled by
	Leaves int      // with Bags, the most sentences of a tree

	CheckpointEvery time.Duration // rounded down to seconds
	Device          Device        // Auto is the CPU
	GPU             int

	// OnProgress runs on the goroutine that called Train, while the run waits. It may call relata.
	OnProgress func(Progress)
}

// A ProgressKind says what has happened in a training run. A newer library may give others.
type ProgressKind uint32

const (
	StepTaken      ProgressKind = C.RELATA_PROGRESS_KIND_STEP           // Count is the step's sentences
	EpochEnded     ProgressKind = C.RELATA_PROGRESS_KIND_EPOCH          // a pass over the data has ended
	Resumed        ProgressKind = C.RELATA_PROGRESS_KIND_RESUMED        // the run goes on from a checkpoint
	RowsSkipped    ProgressKind = C.RELATA_PROGRESS_KIND_SKIPPED        // Count rows do not fit the window
	EncoderFrozen  ProgressKind = C.RELATA_PROGRESS_KIND_ENCODER_FROZEN // the data lacks Count of the model's relations
	BagsOverflowed ProgressKind = C.RELATA_PROGRESS_KIND_OVERFLOWED     // Count held-out bags have no score
)

// Progress is news from a training run.
type Progress struct {
	Kind          ProgressKind
	Step          int     // the steps taken so far
	Steps         int     // those of the whole run; 0 until this call has taken one
	Epoch         int     // for EpochEnded, which one, from 1
	Count         int     // see Kind
	Loss          float64 // the mean of the step or the epoch; NaN for other kinds
	ValidationAUC float64 // an epoch's, as a percentage; NaN if nothing is held out
}

// Train trains a model on a corpus, and writes its folder at out. When ctx is done, the run stops and
// leaves a checkpoint beside out, from which the same call resumes.
func Train(ctx context.Context, corpus Corpus, out string, options TrainOptions) (Report, error) {
	if err := checkOptions(options.Epochs, options.Batch, options.Window, options.Leaves, options.GPU); err != nil {
		return Report{}, err
	}
	var pins pinner
	defer pins.Unpin()
	raw, path := pins.trainOptions(&options), pins.text(out)
	listener := &progressListener{ctx: ctx, function: options.OnProgress}
	handle := cgo.NewHandle(listener)
	defer handle.Delete()
	report, err := reportOn(corpus, func(data *C.RelataCorpus, report **C.RelataReport) error {
		return checkUntil(ctx, func(cancel *C.RelataCancel, failure errorOut) C.RelataStatus {
			return C.relata_train(data, path.data, path.length, &raw,
				C.RelataProgressCallback(C.relataGoProgress), unsafe.Pointer(&handle), cancel, report, failure)
		})
	})
	if listener.panicked != nil {
		panic(listener.panicked)
	}
	return report, err
}

func (p *pinner) trainOptions(o *TrainOptions) C.RelataTrainOptions {
	var raw C.RelataTrainOptions
	C.relata_train_options_init(&raw, C.sizeof_RelataTrainOptions)
	raw.encoder, raw.from_model, raw.negative = p.text(o.Encoder), p.text(o.FromModel), p.text(o.Negative)
	raw.pooling, raw.markers = p.text(o.Pooling), p.text(o.Markers)
	raw.aggregator, raw.classifier = p.text(o.Aggregator), p.text(o.Classifier)
	raw.joint, raw.bags, raw.skip_bad_rows = oneIf(o.Joint), oneIf(o.Bags), oneIf(o.SkipBadRows)
	raw.epochs, raw.batch, raw.window = C.size_t(o.Epochs), C.size_t(o.Batch), C.size_t(o.Window)
	raw.rate, raw.device, raw.gpu = C.float(o.Rate), C.uint32_t(o.Device), C.uint32_t(o.GPU)
	if o.TrainEncoder != nil {
		raw.train_encoder = C.int32_t(oneIf(*o.TrainEncoder))
	}
	if o.Dropout != nil {
		raw.dropout = C.float(*o.Dropout)
	}
	if o.Validation != nil {
		raw.validation = C.float(*o.Validation)
	}
	if o.Seed != nil {
		raw.seed = C.uint64_t(*o.Seed)
	}
	if o.Alpha != nil {
		raw.alpha = C.float(*o.Alpha)
	}
	if o.Leaves != 0 {
		raw.leaves = C.size_t(o.Leaves)
	}
	if o.CheckpointEvery > 0 {
		raw.checkpoint_every = C.uint64_t(o.CheckpointEvery / time.Second)
	}
	return raw
}

type progressListener struct {
	ctx      context.Context
	function func(Progress)
	panicked any
}

//export relataGoProgress
func relataGoProgress(handle unsafe.Pointer, news *C.RelataProgress) (goOn C.bool) {
	listener := (*cgo.Handle)(handle).Value().(*progressListener)
	// A panic must not unwind through the library. It stops the run, and Train raises it again.
	defer func() { listener.panicked = recover() }()
	if listener.function != nil {
		listener.function(Progress{ProgressKind(news.kind), int(news.step), int(news.steps), int(news.epoch),
			int(news.count), float64(news.loss), float64(news.validation_auc)})
	}
	return listener.ctx.Err() == nil
}

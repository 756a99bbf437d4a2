package relata

// #include <relata.h>
import "C"

import "context"

// EvaluateOptions are the options of "relata eval". The zero value, like nil, judges each row alone.
type EvaluateOptions struct {
	Bags   bool    // score all rows about one entity pair together
	Facts  bool    // judge extraction from whole annotated texts: its mentions and its facts
	Finder *Finder // with Facts, it finds the entities of the raw text
	Page   string  // where to write an HTML page of the results; empty for none
}

// Evaluate measures the engine on labelled data. The report's JSON is what "relata eval --json"
// prints. The figures leave out bad rows, and the report counts them.
func (e *Engine) Evaluate(ctx context.Context, corpus Corpus, options *EvaluateOptions) (Report, error) {
	if options == nil {
		options = &EvaluateOptions{}
	}
	finder, release, err := options.Finder.borrow()
	if err != nil {
		return Report{}, err
	}
	defer release()
	var pins pinner
	defer pins.Unpin()
	var raw C.RelataEvaluateOptions
	C.relata_evaluate_options_init(&raw, C.sizeof_RelataEvaluateOptions)
	raw.bags, raw.facts, raw.page = oneIf(options.Bags), oneIf(options.Facts), pins.text(options.Page)
	return reportOn(corpus, func(data *C.RelataCorpus, out **C.RelataReport) error {
		return e.callUntil(ctx, func(cancel *C.RelataCancel, failure errorOut) C.RelataStatus {
			return C.relata_engine_evaluate(e.handle, finder, data, &raw, cancel, out, failure)
		})
	})
}

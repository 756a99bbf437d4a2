package relata

/*
#include <relata.h>

// One crossing for a whole batch, in place of one for each item.
static void gather_evidence(const RelataPredictions* predictions, size_t count, RelataEvidence* out) {
  for (size_t item = 0; item < count; item++) {
    out[item].size = sizeof *out;
    relata_predictions_evidence(predictions, item, &out[item], NULL);
  }
}
*/
import "C"

import (
	"context"
	"unsafe"
)

// An EngineKind says which engine gave an answer.
type EngineKind uint32

const (
	IndexEngine EngineKind = C.RELATA_ENGINE_KIND_INDEX
	ModelEngine EngineKind = C.RELATA_ENGINE_KIND_MODEL
)

// A Prediction is the answer for one instance or bag.
type Prediction struct {
	// Relation is the best label, the negative one included. It is empty if an index holds nothing
	// similar.
	Relation string
	Score    float32   // of that label, from 0 to 1
	Negative bool      // whether that label is the one that means "no relation"
	Labels   []string  // every label; the predictions of one call share the slice
	Scores   []float32 // in the order of Labels
	Accepted []string  // the relations that reach their thresholds; never the negative label
	Engine   EngineKind
	Evidence Evidence
	// Skipped is what ScoreBagsSkippingBad took out of the bag. Evidence counts its sentences without these.
	Skipped []Skipped
	Err     error // if not nil, the item failed, and the other fields but Skipped are zero
}

// Skipped names a bad sentence that was taken out of its bag.
type Skipped struct {
	Sentence int // its position in the bag, as the caller gave it
	Err      error
}

// Evidence says how a prediction came about.
type Evidence struct {
	Sentences  []Sentence  // in the bag's order
	Merges     []Merge     // the Huffman tree, if anything was fused; the last makes the root
	Neighbours []Neighbour // the stored examples that voted, the most similar first
	Reduced    bool        // a sentence was left out, by a correction or, with PaperScores, for want of room
	Truncated  bool        // some sentence was cut
	// Descriptions holds, by label, the description that gave it its score. It is nil unless the
	// engine is a described one.
	Descriptions map[string]string
}

// A Sentence is one sentence's part in a prediction.
type Sentence struct {
	Score       float32 // what it alone scores for the best label
	Weight      float32 // the sum of its cosines with the bag; for an index, its best similarity
	Depth       int     // the merges between it and the root, 0 if it is in no tree, or -1 if it does not count
	DuplicateOf int     // the earlier sentence that has the same tokens, or -1
	Truncated   bool    // some of its text was cut; the entities never are
}

// A Merge joins two nodes. With n sentences, sentence i is node i, and merge j makes node n + j.
type Merge struct {
	Heavy int // taken whole
	Light int // scaled by alpha
}

// A Neighbour is a stored example that resembles a sentence.
type Neighbour struct {
	ID         string // the smallest, if it stands for several examples
	Label      string
	Examples   int     // how many stored examples have these features and this label
	Sentence   int     // the position in the bag of the sentence that it resembles
	Similarity float32 // from 0 to 1, which means the same features
	Correction bool    // it is a correction that matched exactly, and so decided alone
	// Instance is the example's text and entities. It is zero unless the engine is from WithNeighbourTexts.
	Instance Instance
}

// Classify scores one instance. If the instance is bad, that is the error.
func (e *Engine) Classify(ctx context.Context, instance Instance) (Prediction, error) {
	predictions, err := e.Score(ctx, []Instance{instance})
	if err != nil {
		return Prediction{}, err
	}
	return predictions[0], predictions[0].Err
}

// Score scores each instance alone.
func (e *Engine) Score(ctx context.Context, instances []Instance) ([]Prediction, error) {
	predictions, _, err := e.score(ctx, instances, nil, false)
	return predictions, err
}

// ScoreBags gives one prediction for each bag. One bad sentence fails its bag.
func (e *Engine) ScoreBags(ctx context.Context, bags []Bag) ([]Prediction, error) {
	instances, sizes := flatten(bags)
	predictions, _, err := e.score(ctx, instances, sizes, false)
	return predictions, err
}

// ScoreBagsSkippingBad is [Engine.ScoreBags], but a bad sentence is skipped, and the rest of its bag is
// scored. A bag that has no good sentence fails with the error of its first.
func (e *Engine) ScoreBagsSkippingBad(ctx context.Context, bags []Bag) ([]Prediction, error) {
	instances, sizes := flatten(bags)
	predictions, _, err := e.score(ctx, instances, sizes, true)
	return predictions, err
}

// Labels returns the labels that the engine knows now.
func (e *Engine) Labels(ctx context.Context) ([]string, error) {
	_, labels, err := e.score(ctx, nil, nil, false)
	return labels, err
}

func (e *Engine) score(ctx context.Context, instances []Instance, sizes []C.size_t, skipBad bool) ([]Prediction, []string, error) {
	var pins pinner
	defer pins.Unpin()
	raw := convert(instances, pins.instance)
	var out *C.RelataPredictions
	err := e.callUntil(ctx, func(cancel *C.RelataCancel, failure errorOut) C.RelataStatus {
		if skipBad {
			return C.relata_engine_score_skipping_bad(e.handle, first(raw), count(raw), first(sizes),
				count(sizes), cancel, &out, failure)
		}
		return C.relata_engine_score(e.handle, first(raw), count(raw), first(sizes), count(sizes),
			cancel, &out, failure)
	})
	if err != nil {
		return nil, nil, err
	}
	predictions, labels := takePredictions(out)
	return predictions, labels, nil
}

// takePredictions copies predictions and their labels, and frees them.
func takePredictions(handle *C.RelataPredictions) ([]Prediction, []string) {
	defer C.relata_predictions_free(handle)
	view := C.RelataPredictionsView{size: C.sizeof_RelataPredictionsView}
	C.relata_predictions_view(handle, &view, nil)
	evidence := make([]C.RelataEvidence, view.count)
	C.gather_evidence(handle, view.count, first(evidence))
	labels := convert(unsafe.Slice(view.labels, view.label_count), goString)
	scores := goFloats(view.scores, view.count*view.label_count)
	bests, engines := unsafe.Slice(view.best, view.count), unsafe.Slice(view.engines, view.count)
	accepted := unsafe.Slice(view.accepted, len(scores))

	predictions := make([]Prediction, view.count)
	for i, status := range unsafe.Slice(view.statuses, view.count) {
		p := &predictions[i]
		p.Skipped = convert(unsafe.Slice(evidence[i].skipped, evidence[i].skipped_count), goSkipped)
		if status != C.RELATA_STATUS_OK {
			p.Err = goError(C.relata_predictions_error(handle, C.size_t(i)))
			continue
		}
		start, end := i*len(labels), (i+1)*len(labels)
		p.Labels, p.Scores, p.Evidence = labels, scores[start:end:end], goEvidence(&evidence[i], labels)
		p.Engine = EngineKind(engines[i])
		for column, passes := range accepted[start:end] {
			if passes {
				p.Accepted = append(p.Accepted, labels[column])
			}
		}
		if best := int(bests[i]); best >= 0 {
			p.Relation, p.Score, p.Negative = labels[best], p.Scores[best], best == int(view.negative)
		}
	}
	return predictions, labels
}

func goSkipped(raw C.RelataSkipped) Skipped {
	return Skipped{int(raw.sentence), &Error{kinds[raw.status], C.GoString(raw.message)}}
}

func goEvidence(raw *C.RelataEvidence, labels []string) Evidence {
	sentence := func(s C.RelataSentence) Sentence {
		return Sentence{float32(s.score), float32(s.weight), int(s.depth), int(s.duplicate_of), bool(s.truncated)}
	}
	merge := func(m C.RelataMerge) Merge { return Merge{int(m.heavy), int(m.light)} }
	neighbour := func(n C.RelataNeighbour) Neighbour {
		return Neighbour{goString(n.id), labels[n.label], int(n.examples), int(n.sentence),
			float32(n.similarity), bool(n.correction), Instance{}}
	}
	neighbours := convert(unsafe.Slice(raw.neighbours, raw.neighbour_count), neighbour)
	for i, example := range unsafe.Slice(raw.neighbour_instances, raw.neighbour_instance_count) {
		neighbours[i].Instance = Instance{goString(example.text), goEntity(example.head), goEntity(example.tail)}
	}
	return Evidence{
		Sentences:    convert(unsafe.Slice(raw.sentences, raw.sentence_count), sentence),
		Merges:       convert(unsafe.Slice(raw.merges, raw.merge_count), merge),
		Neighbours:   neighbours,
		Reduced:      raw.reduced != 0,
		Truncated:    raw.truncated != 0,
		Descriptions: goDescriptions(unsafe.Slice(raw.descriptions, raw.description_count), labels),
	}
}

func goEntity(raw C.RelataEntity) Entity {
	return Entity{int(raw.start), int(raw.end), goString(raw.kind)}
}

func goDescriptions(raw []C.RelataText, labels []string) map[string]string {
	if len(raw) == 0 {
		return nil
	}
	descriptions := make(map[string]string, len(raw))
	for column, description := range raw {
		if description.length > 0 {
			descriptions[labels[column]] = goString(description)
		}
	}
	return descriptions
}

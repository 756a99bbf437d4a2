package relata

// #include <relata.h>
import "C"

import "unsafe"

// A Corpus is labelled data, for [Train] and [Engine.Evaluate]. It is [Files], [Rows] or
// [AnnotatedDocuments].
type Corpus interface {
	open(pins *pinner, out **C.RelataCorpus, failure errorOut) C.RelataStatus
}

// Files are the paths of corpus files.
type Files []string

// Rows are a corpus in memory. Messages name a bad one by its position, as in "row 0".
type Rows []Row

// AnnotatedDocuments are a corpus in memory. Messages name a bad one as in "document 0".
type AnnotatedDocuments []AnnotatedDocument

// A Row is an instance and the relations that hold in it.
type Row struct {
	Instance
	Labels         []string // at least one: the negative label, such as "NA", if no relation holds
	HeadID, TailID string   // rows with the same two IDs are one bag; an empty ID is the entity's text
}

// An AnnotatedDocument is a text with all its entities and all its relations: a pair that is not
// listed is unrelated.
type AnnotatedDocument struct {
	Text       string
	Mentions   []Mention // those with the same ID are one entity
	Relations  []Relation
	IsSentence bool // the text is one sentence, which is never split
}

// A Relation holds between two mentions of an [AnnotatedDocument].
type Relation struct {
	Head, Tail int // positions in its Mentions
	Label      string
}

// A Report is the outcome of training or evaluation.
type Report struct {
	Figures  map[string]float64 // such as "micro_f1" or "accepted.precision"; scores are percentages
	JSON     string             // all of it, as one object
	BadRows  int                // how many were left out
	Messages []string           // what is wrong with the first 20 of those
}

func (files Files) open(pins *pinner, out **C.RelataCorpus, failure errorOut) C.RelataStatus {
	raw := convert(files, pins.text)
	return C.relata_corpus_from_files(first(raw), count(raw), out, failure)
}

func (rows Rows) open(pins *pinner, out **C.RelataCorpus, failure errorOut) C.RelataStatus {
	raw := convert(rows, func(row Row) C.RelataRow {
		labels := convert(row.Labels, pins.text)
		return C.RelataRow{
			instance: pins.instance(row.Instance), labels: pinSlice(pins, labels), label_count: count(labels),
			head_id: pins.text(row.HeadID), tail_id: pins.text(row.TailID),
		}
	})
	return C.relata_corpus_from_rows(first(raw), count(raw), out, failure)
}

func (documents AnnotatedDocuments) open(pins *pinner, out **C.RelataCorpus, failure errorOut) C.RelataStatus {
	raw := convert(documents, pins.annotatedDocument)
	return C.relata_corpus_from_documents(first(raw), count(raw), out, failure)
}

func (p *pinner) annotatedDocument(document AnnotatedDocument) C.RelataAnnotatedDocument {
	relations := convert(document.Relations, func(relation Relation) C.RelataRelation {
		return C.RelataRelation{head: C.size_t(relation.Head), tail: C.size_t(relation.Tail), label: p.text(relation.Label)}
	})
	raw := C.RelataAnnotatedDocument{
		document:  p.document(Document{document.Text, document.Mentions}),
		relations: pinSlice(p, relations), relation_count: count(relations),
	}
	if document.IsSentence {
		raw.flags = C.RELATA_DOCUMENT_IS_SENTENCE
	}
	return raw
}

// reportOn gives the library's copy of a corpus to a call, and returns the report that it stores.
func reportOn(corpus Corpus, call func(*C.RelataCorpus, **C.RelataReport) error) (Report, error) {
	if corpus == nil {
		return Report{}, &Error{ErrInvalidArgument, "the corpus is nil"}
	}
	var pins pinner
	defer pins.Unpin()
	var data *C.RelataCorpus
	if err := check(func(failure errorOut) C.RelataStatus { return corpus.open(&pins, &data, failure) }); err != nil {
		return Report{}, err
	}
	defer C.relata_corpus_free(data)
	var handle *C.RelataReport
	if err := call(data, &handle); err != nil {
		return Report{}, err
	}
	defer C.relata_report_free(handle)
	view := C.RelataReportView{size: C.sizeof_RelataReportView}
	C.relata_report_view(handle, &view, nil)
	figures := make(map[string]float64, view.figure_count)
	for _, figure := range unsafe.Slice(view.figures, view.figure_count) {
		figures[goString(figure.name)] = float64(figure.value)
	}
	messages := convert(unsafe.Slice(view.messages, view.message_count), goString)
	return Report{figures, goString(view.json), int(view.bad_row_count), messages}, nil
}

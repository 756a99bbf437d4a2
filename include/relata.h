// relata: relation extraction inside your own process. MIT OR Apache-2.0.
// Generated from src/ffi by `make header`.
//
// Errors. A call returns a status. On failure it leaves its outputs untouched and, unless `error` is
// null, stores there an error that the caller frees. A bad item does not fail a call: it gets its
// own status, and the rest of the batch is answered.
//
// Ownership. Arguments are borrowed for the call and not kept. A handle written to `*out` belongs to
// the caller, who frees it once. Every free and close accepts null. `cancel` may always be null.
//
// Threads. Any handle may be used by many threads at once, and freed on any thread, once no call on
// it is in flight. An engine inherited through `fork` gives RELATA_STATUS_FORKED, and may be closed.
// The library prints nothing, installs no signal handler and leaves the caller's CUDA context alone.
//
// Growth. Within librelata.so.1 the ABI only grows. A struct that starts with `size` may gain
// fields at its end, and the library touches only `size` bytes of it. Other structs are final.

#ifndef RELATA_H
#define RELATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The annotated document is one sentence, and is never split.
#define RELATA_DOCUMENT_IS_SENTENCE 1

// Names match in any letter case.
#define RELATA_NAMES_IGNORE_CASE 1

// The rows are added as corrections.
#define RELATA_ADD_CORRECTIONS 1

// A row may replace a different example that has its id. Otherwise it is a bad row.
#define RELATA_ADD_REPLACE 2

// Examples are identified by a hash of their content, even where rows have an id.
#define RELATA_ADD_IGNORE_IDS 4

// Thresholds are fitted on bags: all rows about one entity pair are scored together.
#define RELATA_FIT_BAGS 1

// The example alone decides every query with the same features. The latest correction wins.
#define RELATA_EXAMPLE_CORRECTION 1

// How a call or an item ended. Later releases may add values.
enum RelataStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Success.
  RELATA_STATUS_OK = 0,
  // The call itself is wrong: a null pointer, an option out of range.
  RELATA_STATUS_INVALID_ARGUMENT = 1,
  // An item is wrong: a bad span, invalid UTF-8.
  RELATA_STATUS_INVALID_INPUT = 2,
  // The operating system refused a read or a write.
  RELATA_STATUS_IO = 3,
  // A stored model or index is cut off, inconsistent or not one of ours.
  RELATA_STATUS_DAMAGED = 4,
  // Well formed, but beyond this build or this engine.
  RELATA_STATUS_UNSUPPORTED = 5,
  // A stated limit on size was passed.
  RELATA_STATUS_LIMIT = 6,
  // The GPU is missing or failed.
  RELATA_STATUS_DEVICE = 7,
  // The GPU has no room, even for the smallest batch. The next call may succeed.
  RELATA_STATUS_OUT_OF_MEMORY = 8,
  // The arithmetic overflowed, so there is no score to give.
  RELATA_STATUS_NUMERIC = 9,
  // The call's `RelataCancel` was raised.
  RELATA_STATUS_CANCELLED = 10,
  // The handle was opened before a `fork`, and this is the child.
  RELATA_STATUS_FORKED = 11,
  // A bug in relata.
  RELATA_STATUS_INTERNAL = 12,
  // No stored example has that id.
  RELATA_STATUS_NOT_FOUND = 13,
  // Another handle holds the index file, or a model's queue is full. Try again later.
  RELATA_STATUS_BUSY = 14,
  // A write to an index that is open for reading.
  RELATA_STATUS_READ_ONLY = 15,
  // An earlier fault left the handle unusable; open a new one.
  RELATA_STATUS_FAILED = 16,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RelataStatus RelataStatus;
#else
typedef uint32_t RelataStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which engine answered.
enum RelataEngineKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Neither: the item failed.
  RELATA_ENGINE_KIND_NONE = 0,
  // The index.
  RELATA_ENGINE_KIND_INDEX = 1,
  // The model.
  RELATA_ENGINE_KIND_MODEL = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RelataEngineKind RelataEngineKind;
#else
typedef uint32_t RelataEngineKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How serious a log message is.
enum RelataLogLevel
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A bug in relata, with the place where it arose.
  RELATA_LOG_LEVEL_ERROR = 1,
  // Something was worked around.
  RELATA_LOG_LEVEL_WARNING = 2,
  // A choice was made, such as that of a device.
  RELATA_LOG_LEVEL_INFO = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RelataLogLevel RelataLogLevel;
#else
typedef uint32_t RelataLogLevel;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What has happened in a training run. Later releases may add values, which a caller can ignore.
enum RelataProgressKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // A step was taken. `count` is the number of its sentences.
  RELATA_PROGRESS_KIND_STEP = 1,
  // An epoch, which is one pass over the data, has ended.
  RELATA_PROGRESS_KIND_EPOCH = 2,
  // The run goes on from a checkpoint that was saved after `step` steps.
  RELATA_PROGRESS_KIND_RESUMED = 3,
  // `skip_bad_rows` left out `count` rows, because their entities do not fit the window.
  RELATA_PROGRESS_KIND_SKIPPED = 4,
  // The encoder stays as it is, because the data has too few rows for `count` of the model's relations.
  RELATA_PROGRESS_KIND_ENCODER_FROZEN = 5,
  // This epoch is judged without `count` held-out bags, on which the arithmetic overflowed.
  RELATA_PROGRESS_KIND_OVERFLOWED = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RelataProgressKind RelataProgressKind;
#else
typedef uint32_t RelataProgressKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where a model runs.
enum RelataDevice
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The first GPU if it can run the model, and otherwise the CPU.
  RELATA_DEVICE_AUTO = 0,
  // The CPU.
  RELATA_DEVICE_CPU = 1,
  // A GPU, or an error.
  RELATA_DEVICE_CUDA = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RelataDevice RelataDevice;
#else
typedef uint32_t RelataDevice;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How an index describes and compares sentences.
enum RelataFeatures
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Words, shapes and types, weighted by what the stored labels say about them.
  RELATA_FEATURES_RICH = 0,
  // The MinHash paper's character 4-grams and part-of-speech patterns.
  RELATA_FEATURES_PAPER = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RelataFeatures RelataFeatures;
#else
typedef uint32_t RelataFeatures;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What an offset counts.
enum RelataOffsetUnit
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Bytes of UTF-8, as every other function of this header does.
  RELATA_OFFSET_UNIT_BYTES = 0,
  // Unicode code points, as Python, SQL and relata's files do.
  RELATA_OFFSET_UNIT_CODE_POINTS = 1,
  // Units of UTF-16, as Java and JavaScript do.
  RELATA_OFFSET_UNIT_UTF16 = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum RelataOffsetUnit RelataOffsetUnit;
#else
typedef uint32_t RelataOffsetUnit;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A flag that stops the calls it is passed to. It is never reset.
typedef struct RelataCancel RelataCancel;

// Labelled data: corpus files, or a copy of the caller's rows or documents. A part of it that cannot
// be used is a *bad row* of each call that reads it. Messages name it by its file and line, or by its
// position, as in "row 0" or "document 0".
typedef struct RelataCorpus RelataCorpus;

// A model, an index, or a cascade of both. A function that needs a kind that it lacks gives
// `RELATA_STATUS_UNSUPPORTED`.
typedef struct RelataEngine RelataEngine;

// A status and a message.
typedef struct RelataError RelataError;

// The facts of one call.
typedef struct RelataFacts RelataFacts;

// A name list or an entity recogniser.
typedef struct RelataFinder RelataFinder;

// Facts that are already known.
typedef struct RelataKnowledgeBase RelataKnowledgeBase;

// The answers to one call.
typedef struct RelataPredictions RelataPredictions;

// The outcome of training, evaluation, fitting or indexing.
typedef struct RelataReport RelataReport;

// The lines that `relata info` prints about an engine.
typedef struct RelataSummary RelataSummary;

// The vectors of a batch of instances.
typedef struct RelataVectors RelataVectors;

// How each item of one write ended.
typedef struct RelataWrites RelataWrites;

// UTF-8 text. It may hold NUL, and need not end in one.
typedef struct RelataText {
  // May be null if `length` is 0.
  const char *data;
  // In bytes.
  size_t length;
} RelataText;

// One mention: a half-open range of bytes in its instance's text.
typedef struct RelataEntity {
  // The first byte.
  size_t start;
  // The byte after the last.
  size_t end;
  // Its type, such as "PER"; empty if unknown.
  struct RelataText kind;
} RelataEntity;

// A text and two entities, which may come in either order, touch or overlap.
typedef struct RelataInstance {
  // At most 1 MiB.
  struct RelataText text;
  // The relation's subject.
  struct RelataEntity head;
  // The relation's object.
  struct RelataEntity tail;
} RelataInstance;

// An instance and the relations that hold in it.
typedef struct RelataRow {
  // The text and its entities.
  struct RelataInstance instance;
  // At least one: the negative label, such as "NA", if no relation holds.
  const struct RelataText *labels;
  // Their number.
  size_t label_count;
  // What identifies the head across rows; if empty, its text. Rows with the same two ids are one bag.
  struct RelataText head_id;
  // Likewise for the tail.
  struct RelataText tail_id;
  // The id of the example that an index makes of it. It may be empty.
  struct RelataText id;
} RelataRow;

// A place in a document where an entity is named.
typedef struct RelataMention {
  // Its bytes in the document, at most 1024 of them, and its type.
  struct RelataEntity entity;
  // What identifies the entity across mentions; if empty, the mention's text.
  struct RelataText id;
} RelataMention;

// A text of any length.
typedef struct RelataDocument {
  // The text.
  struct RelataText text;
  // Its entities, or null if the caller has not looked for them. To say that it has none, give any
  // other pointer, and a count of 0. A finder reads only the documents whose count is 0.
  const struct RelataMention *mentions;
  // Their number.
  size_t mention_count;
} RelataDocument;

// A relation between two mentions of a document.
typedef struct RelataRelation {
  // The subject's position among the document's mentions.
  size_t head;
  // The object's position.
  size_t tail;
  // The relation's name.
  struct RelataText label;
} RelataRelation;

// A text with all its entities and all its relations: a pair that is not listed is unrelated.
typedef struct RelataAnnotatedDocument {
  // The text and its mentions. Mentions with the same id are one entity.
  struct RelataDocument document;
  // The relations that hold.
  const struct RelataRelation *relations;
  // Their number.
  size_t relation_count;
  // 0, or `RELATA_DOCUMENT_IS_SENTENCE`.
  uint64_t flags;
} RelataAnnotatedDocument;

// An instance and one relation that holds in it.
typedef struct RelataExample {
  // The text and its entities.
  struct RelataInstance instance;
  // The relation.
  struct RelataText label;
  // What to relabel or delete it by. If empty, a hash of the other fields, so that adding the
  // same example again changes nothing.
  struct RelataText id;
  // 0, or `RELATA_EXAMPLE_CORRECTION`.
  uint64_t flags;
} RelataExample;

// A sentence that is true of two entities when a relation holds between them.
typedef struct RelataDescription {
  // The relation's name. Several descriptions may share one.
  struct RelataText relation;
  // Such as "{head} works for {tail}."
  struct RelataText text;
  // The head's type; empty for any.
  struct RelataText head_kind;
  // The tail's type; empty for any.
  struct RelataText tail_kind;
  // If not 0, the relation holds both ways.
  uint64_t symmetric;
} RelataDescription;

// How to open a model. Start from `relata_open_options_init`.
typedef struct RelataOpenOptions {
  // The struct's size.
  size_t size;
  // A `RelataDevice`; `RELATA_DEVICE_AUTO` by default.
  uint32_t device;
  // With `RELATA_DEVICE_CUDA`, which GPU, from 0.
  uint32_t gpu;
  // The most bytes of activations on the device at one time; 0, the default, sets no budget. The
  // weights, and the calls' own inputs and outputs, come on top. It never changes a result.
  size_t memory_budget;
  // The most calls running or waiting; 0 means the default of 4096. One more gets
  // `RELATA_STATUS_BUSY`.
  size_t max_calls;
  // If not 0, a model on the CPU multiplies in 8 bits, even if it did not pass its int8 check.
  // That is two to four times as fast as f32, and scores move a little.
  uint64_t int8;
  // If not 0, a model scores a bag by the root of its tree alone, as the HFMRE paper does. By
  // default a relation also scores at least what any one sentence gives it.
  uint64_t paper_scores;
  // If not 0, a model on the CPU multiplies in f32. By default, one that passed its int8 check
  // uses int8 where that is the faster. It is an error to set both this and `int8`.
  uint64_t f32;
} RelataOpenOptions;

// Facts about an engine, which do not change while it is open.
typedef struct RelataEngineInfo {
  // Set it to the struct's size before the call.
  size_t size;
  // `RELATA_DEVICE_CPU` or `RELATA_DEVICE_CUDA`.
  uint32_t device;
  // Which GPU, if it is on one.
  uint32_t gpu;
  // The card's name, or why CUDA is not used. It lives as long as the engine.
  struct RelataText device_reason;
  // The floats in a sentence vector; 0 for an index.
  size_t vector_width;
  // The most sentences of a Huffman tree; 0 for an index, or a model with no tree.
  size_t tree_leaves;
  // 1 if it has a model.
  uint32_t has_model;
  // 1 if it has an index.
  uint32_t has_index;
  // 1 if it finds the entities of a text itself, as a joint model does.
  uint64_t finds_entities;
} RelataEngineInfo;

// How to evaluate: the options of `relata eval`. Start from `relata_evaluate_options_init`.
typedef struct RelataEvaluateOptions {
  // The struct's size.
  size_t size;
  // 1 to score all rows about one entity pair together.
  uint32_t bags;
  // 1 to judge extraction from whole annotated texts: its mentions and its facts.
  uint32_t facts;
  // Where to write an HTML page of the results; empty for none. It replaces only an earlier page.
  struct RelataText page;
} RelataEvaluateOptions;

// Limits a relation to some types. A relation may have several rules.
typedef struct RelataTypeRule {
  // As facts name it.
  struct RelataText relation;
  // The head's type; empty for any.
  struct RelataText head;
  // The tail's type; empty for any.
  struct RelataText tail;
} RelataTypeRule;

// How to extract. Start from `relata_extract_options_init`.
typedef struct RelataExtractOptions {
  // The struct's size.
  size_t size;
  // 1 to gather an entity pair's sentences from all documents, and give each fact once.
  uint32_t merge;
  // 1 to take each document as one sentence.
  uint32_t unsplit;
  // They replace what training saw, for the relations that they name.
  const struct RelataTypeRule *type_rules;
  // Their number.
  size_t type_rule_count;
  // If it is not null, each fact is marked as known or new by it.
  const struct RelataKnowledgeBase *known;
} RelataExtractOptions;

// A relation between two entities.
typedef struct RelataFact {
  // The subject's id.
  struct RelataText head;
  // Its type; empty if unknown.
  struct RelataText head_kind;
  // Never the negative label.
  struct RelataText relation;
  // The object's id.
  struct RelataText tail;
  // Its type; empty if unknown.
  struct RelataText tail_kind;
  // Where its sentences start among the view's `supports`, the strongest first.
  size_t first_support;
  // From 1 to 10.
  size_t support_count;
  // From 0 to 1.
  float score;
  // Which engine gave it.
  RelataEngineKind engine;
} RelataFact;

// A half-open range of a text. It counts bytes, except in `relata_convert_spans`.
typedef struct RelataSpan {
  // The first byte.
  size_t start;
  // The byte after the last.
  size_t end;
} RelataSpan;

// A sentence that states a fact.
typedef struct RelataSupport {
  // The document's position in the call.
  size_t document;
  // The sentence.
  struct RelataSpan sentence;
  // The head's mention.
  struct RelataSpan head;
  // The tail's mention.
  struct RelataSpan tail;
  // What this sentence alone scores for the relation.
  float score;
  // Whether it had so many entities that some of its pairs were not asked.
  bool limited;
  // Whether the engine read only the part of it around the entities.
  bool truncated;
  // Whether other sentences of its bag were left out, as in `RelataEvidence`.
  bool reduced;
} RelataSupport;

// A document or a sentence that was passed over, whole or in part.
typedef struct RelataNotice {
  // The document's position in the call.
  size_t document;
  // The sentence; empty if the whole document was refused.
  struct RelataSpan sentence;
  // Why, as NUL-terminated UTF-8.
  const char *message;
  // `RELATA_STATUS_LIMIT`, `RELATA_STATUS_INVALID_INPUT` or the like.
  RelataStatus status;
} RelataNotice;

// The arrays of a `RelataFacts`. They live as long as it does.
typedef struct RelataFactsView {
  // Set it to the struct's size before the call.
  size_t size;
  // The number of facts.
  size_t count;
  // In the order of their documents.
  const struct RelataFact *facts;
  // The number of supporting sentences of all facts together.
  size_t support_count;
  // Those sentences.
  const struct RelataSupport *supports;
  // The number of notices.
  size_t notice_count;
  // What was passed over.
  const struct RelataNotice *notices;
  // For each fact, the description that gave it its score; empty unless the engine has descriptions.
  const struct RelataText *descriptions;
  // For each fact, whether the options' knowledge base has it; false if there is none.
  const bool *known;
} RelataFactsView;

// One name of an entity. Give an alias as another entry with the same id.
typedef struct RelataName {
  // What to look for.
  struct RelataText name;
  // What identifies the entity; if empty, the name.
  struct RelataText id;
  // Its type; empty if unknown.
  struct RelataText kind;
} RelataName;

// One row of a name list, with the columns that the command's `--entities` reads. White space around
// each text is ignored.
typedef struct RelataNameRow {
  // The entity's main name.
  struct RelataText name;
  // What identifies the entity; if empty, the name.
  struct RelataText id;
  // Its type; empty if unknown.
  struct RelataText kind;
  // Its other names. Empty ones are ignored.
  const struct RelataText *aliases;
  // Their number.
  size_t alias_count;
} RelataNameRow;

// The settings of a new index. Start from `relata_index_options_init`.
typedef struct RelataIndexOptions {
  // The struct's size.
  size_t size;
  // A `RelataFeatures`; `RELATA_FEATURES_RICH` by default.
  uint32_t features;
  // With the paper's features, the size of a MinHash signature, a multiple of `bands`; 0 for the default.
  uint32_t hashes;
  // How much a query reads, or with the paper's features the number of LSH bands; 0 for the default.
  uint32_t bands;
  // How many neighbours vote; 0 for the default.
  uint32_t neighbours;
  // The label that means "no relation". If empty, a usual one such as "NA", once it is stored.
  struct RelataText negative;
} RelataIndexOptions;

// What an index holds now.
typedef struct RelataIndexInfo {
  // Set it to the struct's size before the call.
  size_t size;
  // Stored examples.
  size_t examples;
  // Distinct sets of features among them.
  size_t distinct;
  // Those that are corrections.
  size_t corrections;
  // 1 if this handle can write.
  size_t writable;
} RelataIndexInfo;

// One known fact. None of its texts may be blank.
typedef struct RelataTriple {
  // The subject's name or id.
  struct RelataText head;
  // The relation.
  struct RelataText relation;
  // The object's name or id.
  struct RelataText tail;
} RelataTriple;

// The arrays of a `RelataPredictions`. They live as long as it does.
typedef struct RelataPredictionsView {
  // Set it to the struct's size before the call.
  size_t size;
  // The number of items.
  size_t count;
  // The number of labels.
  size_t label_count;
  // Their names.
  const struct RelataText *labels;
  // The position of the label that means "no relation", or -1.
  ptrdiff_t negative;
  // How each item ended. `relata_predictions_error` says more.
  const RelataStatus *statuses;
  // The position of each item's best label, the negative one included. It is -1 if the item
  // failed, or if the engine had nothing to go on.
  const int32_t *best;
  // `count` rows of `label_count` scores from 0 to 1. A failed item's are NaN.
  const float *scores;
  // Laid out as `scores`: whether each relation reaches its threshold. The negative label never does.
  const bool *accepted;
  // Which engine answered each item.
  const RelataEngineKind *engines;
} RelataPredictionsView;

// One sentence's part in a prediction.
typedef struct RelataSentence {
  // What this sentence alone scores for the item's best label.
  float score;
  // The sum of its cosines with the bag's distinct sentences, itself included. For an index, the
  // similarity of its nearest neighbour.
  float weight;
  // The merges between it and the tree's root; 0 if it is in no tree. It is -1 if the sentence does
  // not count: it is a duplicate, or was left out (see `reduced`).
  int32_t depth;
  // The earlier sentence of the bag that has the same tokens and stands for both, or -1.
  int32_t duplicate_of;
  // Whether some of its text was cut. The entities never are.
  bool truncated;
} RelataSentence;

// Two nodes of a Huffman tree becoming one. With `n` sentences in the bag, sentence `i` is node `i`
// and merge `j` makes node `n + j`.
typedef struct RelataMerge {
  // The node that is taken whole.
  uint32_t heavy;
  // The node that is scaled by alpha.
  uint32_t light;
} RelataMerge;

// A stored example that resembles a sentence.
typedef struct RelataNeighbour {
  // The example's id; the smallest, if it stands for several.
  struct RelataText id;
  // How many stored examples have these features and this label.
  size_t examples;
  // The position of its label among the predictions' labels.
  uint32_t label;
  // The position in the bag of the sentence that it resembles.
  uint32_t sentence;
  // From 0 to 1, which means the same features.
  float similarity;
  // Whether it is a correction that matched exactly, and so decided alone.
  bool correction;
} RelataNeighbour;

// A bad sentence that `relata_engine_score_skipping_bad` took out of its bag.
typedef struct RelataSkipped {
  // Its position in the bag, as the caller gave it.
  size_t sentence;
  // Why, as NUL-terminated UTF-8.
  const char *message;
  // `RELATA_STATUS_INVALID_INPUT`, `RELATA_STATUS_LIMIT` or the like.
  RelataStatus status;
} RelataSkipped;

// How one prediction came about. The arrays live as long as the `RelataPredictions`.
typedef struct RelataEvidence {
  // Set it to the struct's size before the call.
  size_t size;
  // The bag's size.
  size_t sentence_count;
  // Its sentences, in the caller's order.
  const struct RelataSentence *sentences;
  // 0 if nothing was fused.
  size_t merge_count;
  // The tree. The last merge makes the root.
  const struct RelataMerge *merges;
  // 1 if some sentence was left out: a cascade's index has it corrected to "no relation", or with
  // `paper_scores` the bag was too large for the tree.
  uint32_t reduced;
  // 1 if any sentence was cut.
  uint32_t truncated;
  // 0 for a model, and for an index that holds nothing similar.
  size_t neighbour_count;
  // The stored examples that voted on the bag's deciding sentence, the most similar first.
  const struct RelataNeighbour *neighbours;
  // 0, unless the call was `relata_engine_score_skipping_bad`.
  size_t skipped_count;
  // The bad sentences, in order. The fields above count the bag's sentences without them.
  const struct RelataSkipped *skipped;
  // The number of labels if the engine has descriptions, and otherwise 0.
  size_t description_count;
  // For each label, the description that gave it its score; empty if none did.
  const struct RelataText *descriptions;
  // `neighbour_count` if the engine is from `relata_engine_with_neighbour_texts`, and otherwise 0.
  size_t neighbour_instance_count;
  // For each neighbour, its example's text and entities. The text is empty if the example has been
  // deleted meanwhile.
  const struct RelataInstance *neighbour_instances;
} RelataEvidence;

// Receives a NUL-terminated message, valid during the call. It may run on any thread, on several at
// once, and must not call relata.
typedef void (*RelataLogCallback)(void *context, RelataLogLevel level, const char *message);

// One number of a report.
typedef struct RelataFigure {
  // Its key in the report's JSON. Those of nested objects are joined by dots: "accepted.precision".
  struct RelataText name;
  // A count, or a score such as an F1, which is a percentage.
  double value;
} RelataFigure;

// The contents of a `RelataReport`. They live as long as it does.
typedef struct RelataReportView {
  // Set it to the struct's size before the call.
  size_t size;
  // The whole report, as one JSON object.
  struct RelataText json;
  // The number of figures.
  size_t figure_count;
  // Each number of the JSON that is not inside an array.
  const struct RelataFigure *figures;
  // How many bad rows were left out.
  size_t bad_row_count;
  // The number of messages, at most 20.
  size_t message_count;
  // Where each of the first bad rows is, and what is wrong with it.
  const struct RelataText *messages;
} RelataReportView;

// The lines of a `RelataSummary`. They live as long as it does.
typedef struct RelataSummaryView {
  // Set it to the struct's size before the call.
  size_t size;
  // The number of lines.
  size_t count;
  // What each line is about, such as "encoder". A name may repeat.
  const struct RelataText *names;
  // What each says.
  const struct RelataText *values;
} RelataSummaryView;

// How to train: the options of `relata train`. Start from `relata_train_options_init`, and set
// either `encoder` or `from_model`. A text that is left empty has its default.
typedef struct RelataTrainOptions {
  // The struct's size.
  size_t size;
  // The folder of a pretrained encoder, in Hugging Face's layout. The library downloads nothing.
  struct RelataText encoder;
  // The folder of a model to train further, on new data or new labels. It may be "english".
  struct RelataText from_model;
  // The label that means "no relation". By default a usual one, such as "NA".
  struct RelataText negative;
  // Which hidden states make a sentence's vector: "entities" or "cls".
  struct RelataText pooling;
  // Which tokens mark the entities: "reserved" or "symbols".
  struct RelataText markers;
  // With `bags`, what joins a bag's sentences: "max", or another value of `--aggregator`.
  struct RelataText aggregator;
  // What turns logits into scores: "queries" or "linear".
  struct RelataText classifier;
  // Passes over the data; 0 chooses by its amount.
  size_t epochs;
  // Bags in a step, or windows for a joint model; 0 for the default.
  size_t batch;
  // The most tokens of a sentence, or of a joint model's window; 0 for the default.
  size_t window;
  // With `bags`, the most sentences of a bag in one step, and of a tree.
  size_t leaves;
  // The same seed gives the same model.
  uint64_t seed;
  // The seconds between checkpoints.
  uint64_t checkpoint_every;
  // The encoder's peak learning rate; 0 chooses by the encoder's size.
  float rate;
  // The share of activations dropped.
  float dropout;
  // The share held out to pick the best epoch; -1, the default, chooses by the amount of data.
  float validation;
  // With the aggregator "tree", what the lighter node of a merge is scaled by.
  float alpha;
  // A `RelataDevice`. For training, `RELATA_DEVICE_AUTO` is the CPU.
  uint32_t device;
  // With `RELATA_DEVICE_CUDA`, which GPU, from 0.
  uint32_t gpu;
  // 1 to learn entities and relations together, from whole texts.
  uint32_t joint;
  // 1 to learn from all rows about one entity pair together.
  uint32_t bags;
  // 1 to leave out bad rows. By default they fail the call, before the first step.
  uint32_t skip_bad_rows;
  // With `from_model`, 1 to change the encoder and 0 to keep it. With -1, the default, it changes
  // only if the data covers the model's relations.
  int32_t train_encoder;
} RelataTrainOptions;

// News from a training run.
typedef struct RelataProgress {
  // The struct's size in this release of the library.
  size_t size;
  // What has happened.
  RelataProgressKind kind;
  // The steps taken so far.
  size_t step;
  // The steps of the whole run; 0 until this call has taken one.
  size_t steps;
  // The epoch that has ended, from 1; 0 for other kinds.
  size_t epoch;
  // A number that `kind` explains.
  size_t count;
  // The mean loss of the step or the epoch; NaN for other kinds.
  double loss;
  // An epoch's AUC on the held-out data, as a percentage; NaN if there is none.
  double validation_auc;
} RelataProgress;

// Receives news that is valid during the call. It runs on the thread that called `relata_train`, while
// the run waits, and may call relata. It returns true to go on. If it returns false, the run is
// cancelled, and it is not called again.
typedef bool (*RelataProgressCallback)(void *context, const struct RelataProgress *progress);

// The arrays of a `RelataVectors`. They live as long as it does.
typedef struct RelataVectorsView {
  // Set it to the struct's size before the call.
  size_t size;
  // The number of items.
  size_t count;
  // The floats in a vector.
  size_t width;
  // How each item ended. `relata_vectors_error` says more.
  const RelataStatus *statuses;
  // `count` rows of `width` floats. A failed item's are NaN.
  const float *values;
  // A hash of each item's tokens, for `relata_engine_fuse`.
  const uint64_t *keys;
  // Whether each item's text was cut to fit the model's window.
  const bool *truncated;
} RelataVectorsView;

// The arrays of a `RelataWrites`. They live as long as it does.
typedef struct RelataWritesView {
  // Set it to the struct's size before the call.
  size_t size;
  // The number of items.
  size_t count;
  // How each item ended. `relata_writes_error` says more.
  const RelataStatus *statuses;
  // Each item's id; empty if it failed.
  const struct RelataText *ids;
} RelataWritesView;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// A flag that is not yet raised. Free it with `relata_cancel_free`.
struct RelataCancel *relata_cancel_new(void);

// Makes every call that was given this flag end soon with `RELATA_STATUS_CANCELLED`.
void relata_cancel_raise(const struct RelataCancel *cancel);

// Frees a flag.
void relata_cancel_free(struct RelataCancel *cancel);

// The corpus files at `count` paths, in any format that the command reads except Parquet and xlsx.
// Each call that uses the corpus reads them. Free `*out` with `relata_corpus_free`.
RelataStatus relata_corpus_from_files(const struct RelataText *paths,
                                      size_t count,
                                      struct RelataCorpus **out,
                                      struct RelataError **error);

// A copy of `count` rows. Free `*out` with `relata_corpus_free`.
RelataStatus relata_corpus_from_rows(const struct RelataRow *rows,
                                     size_t count,
                                     struct RelataCorpus **out,
                                     struct RelataError **error);

// A copy of `count` annotated documents. Where rows are needed, it has one for each listed relation,
// and one labelled "NA" for each other pair within a sentence. Free `*out` with `relata_corpus_free`.
RelataStatus relata_corpus_from_documents(const struct RelataAnnotatedDocument *documents,
                                          size_t count,
                                          struct RelataCorpus **out,
                                          struct RelataError **error);

// Frees a corpus.
void relata_corpus_free(struct RelataCorpus *corpus);

// Both engines as one: `index` answers where its best score is at least `sure`, or 0.95 if that is 0,
// and `model` answers the rest. A correction added to the index overrides the model at once.
//
// `*out` shares the two engines, which stay loaded until their last handle is closed. It takes the
// functions of both.
RelataStatus relata_engine_cascade(const struct RelataEngine *index,
                                   const struct RelataEngine *model,
                                   float sure,
                                   struct RelataEngine **out,
                                   struct RelataError **error);

// Another handle to `engine`, which accepts every relation that scores at least `threshold`. By
// default an engine uses its fitted thresholds, or 0.5 if it has none. Close each handle.
RelataStatus relata_engine_with_threshold(const struct RelataEngine *engine,
                                          float threshold,
                                          struct RelataEngine **out,
                                          struct RelataError **error);

// Another handle to `engine`, which accepts each relation from the score at which it reached
// `precision`, a share from 0 to 1, on validation data. An engine with no fitted thresholds refuses.
RelataStatus relata_engine_with_precision(const struct RelataEngine *engine,
                                          float precision,
                                          struct RelataEngine **out,
                                          struct RelataError **error);

// Another handle to `engine`, which accepts only these `count` relations. No score changes. One
// that the model withholds by default is accepted once it is named here. An unknown name fails the
// call, and the error suggests the near ones.
RelataStatus relata_engine_with_relations(const struct RelataEngine *engine,
                                          const struct RelataText *relations,
                                          size_t count,
                                          struct RelataEngine **out,
                                          struct RelataError **error);

// Another handle to `engine`, whose evidence has the text and entities of each neighbour, in
// `neighbour_instances`. An index does not keep texts in memory, so each call to score then reads its
// file. Close each handle.
RelataStatus relata_engine_with_neighbour_texts(const struct RelataEngine *engine,
                                                struct RelataEngine **out,
                                                struct RelataError **error);

// Fits an index's thresholds on `count` examples that are not in it, and stores them with it. They
// must hold at least 20 facts. One bad example fails the call.
RelataStatus relata_index_fit_thresholds(const struct RelataEngine *engine,
                                         const struct RelataExample *examples,
                                         size_t count,
                                         const struct RelataCancel *cancel,
                                         struct RelataError **error);

// Writes a folder at `path` that opens as an engine for `count` descriptions, as `relata describe`
// does. `checkpoint` is the folder of an entailment model, in Hugging Face's layout.
RelataStatus relata_describe(const char *checkpoint,
                             size_t checkpoint_length,
                             const struct RelataDescription *descriptions,
                             size_t count,
                             const char *path,
                             size_t path_length,
                             struct RelataError **error);

// Another engine, which judges these `count` descriptions in place of those of `engine`. That must
// have been opened from a folder of `relata describe`. The two share one loaded model.
//
// Its labels are "NA", and then the relations in the order of their first descriptions. Close `*out`
// with `relata_engine_close`, before or after `engine`.
RelataStatus relata_engine_describe(const struct RelataEngine *engine,
                                    const struct RelataDescription *descriptions,
                                    size_t count,
                                    struct RelataEngine **out,
                                    struct RelataError **error);

// Fills `options` with the defaults. `size` is `sizeof *options`.
RelataStatus relata_open_options_init(struct RelataOpenOptions *options, size_t size);

// Opens the model folder at `path`, or the index file for reading. `options` may be null.
// Close `*out` with `relata_engine_close`.
//
// The name `english` opens the ready model, unless a file or folder has that name.
RelataStatus relata_engine_open(const char *path,
                                size_t path_length,
                                const struct RelataOpenOptions *options,
                                struct RelataEngine **out,
                                struct RelataError **error);

// Closes an engine. Results that it gave stay valid.
void relata_engine_close(struct RelataEngine *engine);

// Describes an engine.
RelataStatus relata_engine_info(const struct RelataEngine *engine,
                                struct RelataEngineInfo *out,
                                struct RelataError **error);

// The error's status; `RELATA_STATUS_OK` for null.
RelataStatus relata_error_status(const struct RelataError *error);

// A NUL-terminated UTF-8 message, which lives as long as the error; empty for null.
const char *relata_error_message(const struct RelataError *error);

// Frees an error that a call stored through its `error` parameter.
void relata_error_free(struct RelataError *error);

// Fills `options` with the defaults. `size` is `sizeof *options`.
RelataStatus relata_evaluate_options_init(struct RelataEvaluateOptions *options, size_t size);

// Measures `engine` on `corpus`. With the option `facts`, `finder` finds the entities of the raw text.
// It and `options` may be null.
//
// The report's JSON is what `relata eval --json` prints. The figures leave out bad rows, and the report
// counts them. Free `*out` with `relata_report_free`.
RelataStatus relata_engine_evaluate(const struct RelataEngine *engine,
                                    const struct RelataFinder *finder,
                                    const struct RelataCorpus *corpus,
                                    const struct RelataEvaluateOptions *options,
                                    const struct RelataCancel *cancel,
                                    struct RelataReport **out,
                                    struct RelataError **error);

// Fills `options` with the defaults. `size` is `sizeof *options`.
RelataStatus relata_extract_options_init(struct RelataExtractOptions *options, size_t size);

// Reads a rule in the form of the command's `--types`, such as "founded=PER,ORG". The three texts of
// `*out` point into `text`.
RelataStatus relata_type_rule_parse(const char *text,
                                    size_t text_length,
                                    struct RelataTypeRule *out,
                                    struct RelataError **error);

// Finds the facts in `count` documents. `finder` finds the entities of those that bring none; it and
// `options` may be null. A bad document gets a notice, and the rest are read. With no finder, a document
// whose `mentions` are null is a bad one.
//
// Free `*out` with `relata_facts_free`.
RelataStatus relata_engine_extract(const struct RelataEngine *engine,
                                   const struct RelataFinder *finder,
                                   const struct RelataDocument *documents,
                                   size_t count,
                                   const struct RelataExtractOptions *options,
                                   const struct RelataCancel *cancel,
                                   struct RelataFacts **out,
                                   struct RelataError **error);

// Lends the arrays of `facts`.
RelataStatus relata_facts_view(const struct RelataFacts *facts,
                               struct RelataFactsView *out,
                               struct RelataError **error);

// Frees facts, and all that was lent from them.
void relata_facts_free(struct RelataFacts *facts);

// Finds `count` names as whole words, the longest first. `flags` is 0 or
// `RELATA_NAMES_IGNORE_CASE`. Free `*out` with `relata_finder_free`.
RelataStatus relata_finder_from_names(const struct RelataName *names,
                                      size_t count,
                                      uint64_t flags,
                                      struct RelataFinder **out,
                                      struct RelataError **error);

// As `relata_finder_from_names`, for the `count` rows of a name list. Rows with the same id are one
// entity: it has the names of them all, and the type that any of them gives. A row with no name, or
// with a second type for its id, fails the call.
RelataStatus relata_finder_from_name_rows(const struct RelataNameRow *rows,
                                          size_t count,
                                          uint64_t flags,
                                          struct RelataFinder **out,
                                          struct RelataError **error);

// As `relata_finder_from_names`, for the name list in the file at `path`, which has the form that
// the command's `--entities` reads.
RelataStatus relata_finder_open_names(const char *path,
                                      size_t path_length,
                                      uint64_t flags,
                                      struct RelataFinder **out,
                                      struct RelataError **error);

// Finds entities with the BERT token-classification checkpoint in the folder at `path`, or with a
// joint model such as `english`. Of `options`, which may be null, only the device, `int8` and `f32`
// count. Free `*out` with `relata_finder_free`.
RelataStatus relata_finder_open_recognizer(const char *path,
                                           size_t path_length,
                                           const struct RelataOpenOptions *options,
                                           struct RelataFinder **out,
                                           struct RelataError **error);

// Frees a finder.
void relata_finder_free(struct RelataFinder *finder);

// Fills `options` with the defaults. `size` is `sizeof *options`.
RelataStatus relata_index_options_init(struct RelataIndexOptions *options, size_t size);

// Opens the index file at `path` for writing, and creates it with `options`, which may be null, if
// it is missing. An existing index keeps its own settings. A second writer gets
// `RELATA_STATUS_BUSY`. Close `*out` with `relata_engine_close`.
RelataStatus relata_index_open(const char *path,
                               size_t path_length,
                               const struct RelataIndexOptions *options,
                               struct RelataEngine **out,
                               struct RelataError **error);

// Makes an empty index that lives in memory until `*out` is closed. `options` may be null.
RelataStatus relata_index_in_memory(const struct RelataIndexOptions *options,
                                    struct RelataEngine **out,
                                    struct RelataError **error);

// Catches up with what the file's writer has done since this handle was opened or last refreshed.
// `changed`, which may be null, receives whether there was anything.
RelataStatus relata_index_refresh(const struct RelataEngine *engine,
                                  bool *changed,
                                  struct RelataError **error);

// Writes a copy of the index's file to `path`, and replaces any file that is there. The copy holds every
// write that has finished, by any handle or process, and no part of any other. An index in memory has
// no file, and gives `RELATA_STATUS_UNSUPPORTED`.
RelataStatus relata_index_snapshot(const struct RelataEngine *engine,
                                   const char *path,
                                   size_t path_length,
                                   struct RelataError **error);

// Counts what an index holds.
RelataStatus relata_index_info(const struct RelataEngine *engine,
                               struct RelataIndexInfo *out,
                               struct RelataError **error);

// Stores the rows of `corpus` in an index, as `relata index` does. `flags` is 0, or any of the
// `RELATA_ADD_` constants together. Rows are stored a few thousand at a time, and those that are
// stored stay so if the call later fails or is cancelled.
//
// The report counts the bad rows, the examples `added`, and all the `examples` that the index now
// holds. Free `*out` with `relata_report_free`.
RelataStatus relata_index_add_corpus(const struct RelataEngine *engine,
                                     const struct RelataCorpus *corpus,
                                     uint64_t flags,
                                     const struct RelataCancel *cancel,
                                     struct RelataReport **out,
                                     struct RelataError **error);

// Fits an index's thresholds on `corpus`, as `relata index --fit` does, and stores them with it. The
// corpus must hold at least 20 facts, and not be in the index. `flags` is 0 or `RELATA_FIT_BAGS`.
//
// The report counts the bad rows, and the `items` that were used. Free `*out` with `relata_report_free`.
RelataStatus relata_engine_fit_thresholds(const struct RelataEngine *engine,
                                          const struct RelataCorpus *corpus,
                                          uint64_t flags,
                                          const struct RelataCancel *cancel,
                                          struct RelataReport **out,
                                          struct RelataError **error);

// Reads the facts in the file at `path`, as the command's `--kb` does. `finder`, which may be null, is
// the name list that will find the mentions: a fact may call one of its entities by the id or by any
// name. Free `*out` with `relata_knowledge_base_free`.
RelataStatus relata_knowledge_base_open(const char *path,
                                        size_t path_length,
                                        const struct RelataFinder *finder,
                                        struct RelataKnowledgeBase **out,
                                        struct RelataError **error);

// As `relata_knowledge_base_open`, for `count` triples. One bad triple fails the call.
RelataStatus relata_knowledge_base_from_triples(const struct RelataTriple *triples,
                                                size_t count,
                                                const struct RelataFinder *finder,
                                                struct RelataKnowledgeBase **out,
                                                struct RelataError **error);

// As `relata_finder_from_names`, for the entities of a knowledge base.
RelataStatus relata_finder_from_knowledge_base(const struct RelataKnowledgeBase *known,
                                               uint64_t flags,
                                               struct RelataFinder **out,
                                               struct RelataError **error);

// Frees a knowledge base.
void relata_knowledge_base_free(struct RelataKnowledgeBase *known);

// Lends the arrays of `predictions`.
RelataStatus relata_predictions_view(const struct RelataPredictions *predictions,
                                     struct RelataPredictionsView *out,
                                     struct RelataError **error);

// Lends the evidence of one item. A failed item's is empty, except for what was `skipped`.
RelataStatus relata_predictions_evidence(const struct RelataPredictions *predictions,
                                         size_t item,
                                         struct RelataEvidence *out,
                                         struct RelataError **error);

// The error of one item, or null if it has none. It belongs to `predictions`: do not free it.
const struct RelataError *relata_predictions_error(const struct RelataPredictions *predictions,
                                                   size_t item);

// Frees predictions, and all that was lent from them.
void relata_predictions_free(struct RelataPredictions *predictions);

// The library's version, such as "0.1.0". The string is static.
const char *relata_version(void);

// Sizes the one pool of CPU threads that all handles share. 0 means the process's CPU quota, which
// is the default. Calls in flight keep their threads.
RelataStatus relata_set_threads(size_t count, struct RelataError **error);

// Sends log messages to `callback`, or nowhere if it is null, which is the default. `callback` and
// `context` are kept until the next call of this function returns.
void relata_set_log(RelataLogCallback callback, void *context);

// Lends the contents of `report`.
RelataStatus relata_report_view(const struct RelataReport *report,
                                struct RelataReportView *out,
                                struct RelataError **error);

// Frees a report, and all that was lent from it.
void relata_report_free(struct RelataReport *report);

// Scores `count` instances, as `bag_count` consecutive bags of the sizes in `bag_sizes`. If
// `bag_sizes` is null and `bag_count` is 0, each instance is scored alone. One bad sentence fails its
// bag.
//
// `*out` has one item for each bag; free it with `relata_predictions_free`. An empty batch gives
// just the engine's labels. Calls to one model from many threads are merged into shared batches.
RelataStatus relata_engine_score(const struct RelataEngine *engine,
                                 const struct RelataInstance *instances,
                                 size_t count,
                                 const size_t *bag_sizes,
                                 size_t bag_count,
                                 const struct RelataCancel *cancel,
                                 struct RelataPredictions **out,
                                 struct RelataError **error);

// As `relata_engine_score`, but a bad sentence is skipped, and its bag is scored as if the sentence had
// never been in it. Each item's evidence lists what was `skipped`. A bag that has no good sentence
// fails with the error of its first.
RelataStatus relata_engine_score_skipping_bad(const struct RelataEngine *engine,
                                              const struct RelataInstance *instances,
                                              size_t count,
                                              const size_t *bag_sizes,
                                              size_t bag_count,
                                              const struct RelataCancel *cancel,
                                              struct RelataPredictions **out,
                                              struct RelataError **error);

// Says what an engine is, how it was made and where it runs. The wording is for people, and may
// change between releases. Free `*out` with `relata_summary_free`.
RelataStatus relata_engine_summary(const struct RelataEngine *engine,
                                   struct RelataSummary **out,
                                   struct RelataError **error);

// Lends the lines of `summary`.
RelataStatus relata_summary_view(const struct RelataSummary *summary,
                                 struct RelataSummaryView *out,
                                 struct RelataError **error);

// Frees a summary, and all that was lent from it.
void relata_summary_free(struct RelataSummary *summary);

// Converts `count` spans of `text` from one `RelataOffsetUnit` to another, and writes them to the
// `count` spans at `out`, which may be `spans` itself. The text may have any length. A span that is
// empty, reversed, past the end of the text or inside a character fails the call.
RelataStatus relata_convert_spans(const char *text,
                                  size_t text_length,
                                  const struct RelataSpan *spans,
                                  size_t count,
                                  uint32_t from,
                                  uint32_t to,
                                  struct RelataSpan *out,
                                  struct RelataError **error);

// The id of an entity that was given none: the text of its `mention`, in Unicode's form NFC and with
// single spaces. Group instances by it to get the bags that extraction and the command would make.
//
// `*length` receives the id's length in bytes. If that is at most `capacity`, the id is written to
// `out`, with no NUL after it. Otherwise nothing is, so call again with a larger buffer.
RelataStatus relata_default_id(const char *mention,
                               size_t mention_length,
                               char *out,
                               size_t capacity,
                               size_t *length,
                               struct RelataError **error);

// Fills `options` with the defaults. `size` is `sizeof *options`.
RelataStatus relata_train_options_init(struct RelataTrainOptions *options, size_t size);

// Trains a model on `corpus`, and writes its folder at `path`. The folder appears whole or not at
// all. It may replace an earlier model, but no other files. `progress` may be null, and is given
// `context`. The run has threads of its own, so the process can go on scoring.
//
// A run that is cancelled or killed leaves a checkpoint beside `path`, from which the same call
// resumes. The report has the run's `examples`, `epochs`, `best_epoch` and other settings. Free
// `*out` with `relata_report_free`.
RelataStatus relata_train(const struct RelataCorpus *corpus,
                          const char *path,
                          size_t path_length,
                          const struct RelataTrainOptions *options,
                          RelataProgressCallback progress,
                          void *context,
                          const struct RelataCancel *cancel,
                          struct RelataReport **out,
                          struct RelataError **error);

// The vector of each instance. Free `*out` with `relata_vectors_free`.
RelataStatus relata_engine_encode(const struct RelataEngine *engine,
                                  const struct RelataInstance *instances,
                                  size_t count,
                                  const struct RelataCancel *cancel,
                                  struct RelataVectors **out,
                                  struct RelataError **error);

// Writes the cosine of every pair of `count` vectors to the `count * count` floats at `out`. The
// vectors lie end to end, and have the engine's `vector_width`. A zero vector's cosines are all 0.
RelataStatus relata_engine_cosines(const struct RelataEngine *engine,
                                   const float *vectors,
                                   size_t count,
                                   const struct RelataCancel *cancel,
                                   float *out,
                                   struct RelataError **error);

// Fuses and scores `count` vectors, in bags as for `relata_engine_score`.
//
// With the vectors' `keys`, a bag scores exactly as its sentences do. If `keys` is null, a hash of
// each vector decides the ties in the tree instead.
RelataStatus relata_engine_fuse(const struct RelataEngine *engine,
                                const float *vectors,
                                const uint64_t *keys,
                                size_t count,
                                const size_t *bag_sizes,
                                size_t bag_count,
                                const struct RelataCancel *cancel,
                                struct RelataPredictions **out,
                                struct RelataError **error);

// Lends the arrays of `vectors`.
RelataStatus relata_vectors_view(const struct RelataVectors *vectors,
                                 struct RelataVectorsView *out,
                                 struct RelataError **error);

// The error of one item, or null if it has none. It belongs to `vectors`: do not free it.
const struct RelataError *relata_vectors_error(const struct RelataVectors *vectors, size_t item);

// Frees vectors, and all that was lent from them.
void relata_vectors_free(struct RelataVectors *vectors);

// Stores `count` examples in one transaction. An example replaces the one that had its id.
//
// When the call returns, the examples count in every query and survive a crash. If the call itself
// fails, nothing was stored. Free `*out` with `relata_writes_free`.
RelataStatus relata_index_add(const struct RelataEngine *engine,
                              const struct RelataExample *examples,
                              size_t count,
                              struct RelataWrites **out,
                              struct RelataError **error);

// Gives the example with each of `count` ids the label at the same position. Otherwise as
// `relata_index_add`.
RelataStatus relata_index_relabel(const struct RelataEngine *engine,
                                  const struct RelataText *ids,
                                  const struct RelataText *labels,
                                  size_t count,
                                  struct RelataWrites **out,
                                  struct RelataError **error);

// Deletes the examples with `count` ids. Otherwise as `relata_index_add`.
RelataStatus relata_index_delete(const struct RelataEngine *engine,
                                 const struct RelataText *ids,
                                 size_t count,
                                 struct RelataWrites **out,
                                 struct RelataError **error);

// Lends the arrays of `writes`.
RelataStatus relata_writes_view(const struct RelataWrites *writes,
                                struct RelataWritesView *out,
                                struct RelataError **error);

// The error of one item, or null if it has none. It belongs to `writes`: do not free it.
const struct RelataError *relata_writes_error(const struct RelataWrites *writes, size_t item);

// Frees the outcome of a write, and all that was lent from it.
void relata_writes_free(struct RelataWrites *writes);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RELATA_H */

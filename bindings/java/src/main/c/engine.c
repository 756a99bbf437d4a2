// The methods of Native.java that open an engine and score: read the request, call, write the
// reply.
#include "common.h"

// ---- Arguments, as Request.java writes them -----------------------------------------------------

static RelataInstance* take_instances(Call* call, size_t count) {
  RelataInstance* instances = allocate(call, count, sizeof *instances);
  for (size_t i = 0; instances && i < count; i++) instances[i] = take_instance(call);
  return instances;
}

typedef struct {
  size_t count, members, *sizes;
} Bags;

static Bags take_bags(Call* call) {
  Bags bags = {.count = take_int(call)};
  bags.sizes = allocate(call, bags.count, sizeof *bags.sizes);
  for (size_t i = 0; bags.sizes && i < bags.count; i++)
    bags.members += bags.sizes[i] = take_int(call);
  return bags;
}

// The vectors end to end. Java has checked that each has `width` floats.
static float* take_vectors(Call* call, jobjectArray vectors, size_t count, size_t width) {
  JNIEnv* env = call->env;
  float* values = allocate(call, count * width, sizeof *values);
  for (size_t i = 0; values && i < count; i++) {
    const jfloatArray vector = (*env)->GetObjectArrayElement(env, vectors, i);
    (*env)->GetFloatArrayRegion(env, vector, 0, width, values + i * width);
    (*env)->DeleteLocalRef(env, vector);
  }
  return values;
}

// ---- Results, as Reply.java reads them ----------------------------------------------------------

static void put_entity(Call* call, RelataEntity entity) {
  put_span(call, (RelataSpan){entity.start, entity.end});
  put_text(call, entity.kind);
}

// An empty text stands for none, and has no entities after it.
static void put_instance(Call* call, const RelataInstance* instance) {
  put_text(call, instance ? instance->text : (RelataText){0});
  if (!instance || instance->text.length == 0) return;
  put_entity(call, instance->head);
  put_entity(call, instance->tail);
}

static void put_evidence(Call* call, const RelataPredictions* predictions, size_t item) {
  RelataEvidence evidence = {.size = sizeof evidence};
  relata_predictions_evidence(predictions, item, &evidence, NULL);
  put_int(call, evidence.sentence_count);
  for (size_t i = 0; i < evidence.sentence_count; i++) {
    const RelataSentence* sentence = &evidence.sentences[i];
    put_float(call, sentence->score);
    put_float(call, sentence->weight);
    put_int(call, sentence->depth);
    put_int(call, sentence->duplicate_of);
    put_int(call, sentence->truncated);
  }
  put_int(call, evidence.merge_count);
  put(call, evidence.merges, evidence.merge_count * sizeof *evidence.merges);
  put_int(call, evidence.neighbour_count);
  for (size_t i = 0; i < evidence.neighbour_count; i++) {
    const RelataNeighbour* neighbour = &evidence.neighbours[i];
    put_text(call, neighbour->id);
    put_int(call, neighbour->label);
    put_long(call, neighbour->examples);
    put_int(call, neighbour->sentence);
    put_float(call, neighbour->similarity);
    put_int(call, neighbour->correction);
    put_instance(call, evidence.neighbour_instance_count ? &evidence.neighbour_instances[i] : NULL);
  }
  put_int(call, evidence.reduced);
  put_int(call, evidence.truncated);
  put_int(call, evidence.description_count);
  for (size_t i = 0; i < evidence.description_count; i++) put_text(call, evidence.descriptions[i]);
}

static void put_skipped(Call* call, const RelataPredictions* predictions, size_t item) {
  RelataEvidence evidence = {.size = sizeof evidence};
  relata_predictions_evidence(predictions, item, &evidence, NULL);
  put_int(call, evidence.skipped_count);
  for (size_t i = 0; i < evidence.skipped_count; i++) {
    put_int(call, evidence.skipped[i].sentence);
    put_int(call, evidence.skipped[i].status);
    put_string(call, evidence.skipped[i].message);
  }
}

// Frees `predictions`.
static void put_predictions(Call* call, RelataPredictions* predictions) {
  RelataPredictionsView view = {.size = sizeof view};
  relata_predictions_view(predictions, &view, NULL);
  put_int(call, view.label_count);
  for (size_t i = 0; i < view.label_count; i++) put_text(call, view.labels[i]);
  put_int(call, view.negative);
  put_int(call, view.count);
  for (size_t i = 0; i < view.count; i++) {
    if (!put_outcome(call, relata_predictions_error(predictions, i))) continue;
    put_int(call, view.best[i]);
    put(call, view.scores + i * view.label_count, view.label_count * sizeof(float));
    put(call, view.accepted + i * view.label_count, view.label_count * sizeof(bool));
    put_int(call, view.engines[i]);
    put_evidence(call, predictions, i);
  }
  relata_predictions_free(predictions);
}

// Frees `vectors`.
static void put_vectors(Call* call, RelataVectors* vectors) {
  RelataVectorsView view = {.size = sizeof view};
  relata_vectors_view(vectors, &view, NULL);
  put_int(call, view.width);
  put_int(call, view.count);
  for (size_t i = 0; i < view.count; i++) {
    if (!put_outcome(call, relata_vectors_error(vectors, i))) continue;
    put(call, view.values + i * view.width, view.width * sizeof(float));
    put_long(call, view.keys[i]);
    put_int(call, view.truncated[i]);
  }
  relata_vectors_free(vectors);
}

// ---- Either engine ------------------------------------------------------------------------------

NATIVE(jbyteArray, open, jbyteArray request) {
  Call call = begin(env, request);
  const RelataText path = take_text(&call);
  const RelataOpenOptions options = take_open_options(&call);
  RelataEngine* engine = NULL;
  (void)SUCCEEDS(&call, relata_engine_open, path.data, path.length, &options, &engine);
  return finish_opening(&call, engine);
}

NATIVE(void, close, jlong engine) { relata_engine_close(pointer(engine)); }

NATIVE(jbyteArray, info, jlong engine) {
  Call call = begin(env, NULL);
  RelataEngineInfo info = {.size = sizeof info};
  if (SUCCEEDS(&call, relata_engine_info, pointer(engine), &info)) {
    put_int(&call, info.device);
    put_int(&call, info.gpu);
    put_text(&call, info.device_reason);
    put_int(&call, info.vector_width);
    put_int(&call, info.tree_leaves);
    put_int(&call, info.has_model);
    put_int(&call, info.has_index);
  }
  return finish(&call);
}

NATIVE(jbyteArray, score, jlong engine, jbyteArray request, jlong cancel) {
  Call call = begin(env, request);
  const Bags bags = take_bags(&call);
  const RelataInstance* instances = take_instances(&call, bags.members);
  RelataPredictions* predictions = NULL;
  if (SUCCEEDS(&call, relata_engine_score, pointer(engine), instances, bags.members, bags.sizes,
               bags.count, pointer(cancel), &predictions))
    put_predictions(&call, predictions);
  return finish(&call);
}

NATIVE(jbyteArray, scoreSkippingBad, jlong engine, jbyteArray request, jlong cancel) {
  Call call = begin(env, request);
  const Bags bags = take_bags(&call);
  const RelataInstance* instances = take_instances(&call, bags.members);
  RelataPredictions* predictions = NULL;
  if (SUCCEEDS(&call, relata_engine_score_skipping_bad, pointer(engine), instances, bags.members,
               bags.sizes, bags.count, pointer(cancel), &predictions)) {
    for (size_t bag = 0; bag < bags.count; bag++) put_skipped(&call, predictions, bag);
    put_predictions(&call, predictions);
  }
  return finish(&call);
}

// ---- Engines made from engines ------------------------------------------------------------------

NATIVE(jbyteArray, cascade, jlong index, jlong model, jfloat sure) {
  Call call = begin(env, NULL);
  RelataEngine* cascade = NULL;
  (void)SUCCEEDS(&call, relata_engine_cascade, pointer(index), pointer(model), sure, &cascade);
  return finish_opening(&call, cascade);
}

NATIVE(jbyteArray, withThreshold, jlong engine, jfloat threshold) {
  Call call = begin(env, NULL);
  RelataEngine* derived = NULL;
  (void)SUCCEEDS(&call, relata_engine_with_threshold, pointer(engine), threshold, &derived);
  return finish_opening(&call, derived);
}

NATIVE(jbyteArray, withPrecision, jlong engine, jfloat precision) {
  Call call = begin(env, NULL);
  RelataEngine* derived = NULL;
  (void)SUCCEEDS(&call, relata_engine_with_precision, pointer(engine), precision, &derived);
  return finish_opening(&call, derived);
}

NATIVE(jbyteArray, withNeighbourTexts, jlong engine) {
  Call call = begin(env, NULL);
  RelataEngine* derived = NULL;
  (void)SUCCEEDS(&call, relata_engine_with_neighbour_texts, pointer(engine), &derived);
  return finish_opening(&call, derived);
}

NATIVE(jbyteArray, withRelations, jlong engine, jbyteArray request) {
  Call call = begin(env, request);
  const size_t count = take_int(&call);
  RelataText* names = allocate(&call, count, sizeof *names);
  for (size_t i = 0; names && i < count; i++) names[i] = take_text(&call);
  RelataEngine* derived = NULL;
  (void)SUCCEEDS(&call, relata_engine_with_relations, pointer(engine), names, count, &derived);
  return finish_opening(&call, derived);
}

NATIVE(jbyteArray, describe, jlong engine, jbyteArray request) {
  Call call = begin(env, request);
  const size_t count = take_int(&call);
  RelataDescription* descriptions = allocate(&call, count, sizeof *descriptions);
  for (size_t i = 0; descriptions && i < count; i++) {
    descriptions[i].relation = take_text(&call);
    descriptions[i].text = take_text(&call);
    descriptions[i].head_kind = take_text(&call);
    descriptions[i].tail_kind = take_text(&call);
    descriptions[i].symmetric = take_int(&call);
  }
  RelataEngine* derived = NULL;
  (void)SUCCEEDS(&call, relata_engine_describe, pointer(engine), descriptions, count, &derived);
  return finish_opening(&call, derived);
}

// ---- A model's stages ---------------------------------------------------------------------------

NATIVE(jbyteArray, encode, jlong engine, jbyteArray request, jlong cancel) {
  Call call = begin(env, request);
  const size_t count = take_int(&call);
  const RelataInstance* instances = take_instances(&call, count);
  RelataVectors* vectors = NULL;
  if (SUCCEEDS(&call, relata_engine_encode, pointer(engine), instances, count, pointer(cancel),
               &vectors))
    put_vectors(&call, vectors);
  return finish(&call);
}

NATIVE(jbyteArray, cosines, jlong engine, jbyteArray request, jobjectArray values, jlong cancel) {
  Call call = begin(env, request);
  const size_t count = (*env)->GetArrayLength(env, values), width = take_int(&call);
  const float* vectors = take_vectors(&call, values, count, width);
  float* matrix = allocate(&call, count * count, sizeof(float));
  if (SUCCEEDS(&call, relata_engine_cosines, pointer(engine), vectors, count, pointer(cancel),
               matrix))
    put(&call, matrix, count * count * sizeof(float));
  return finish(&call);
}

NATIVE(jbyteArray, fuse, jlong engine, jbyteArray request, jobjectArray values, jlong cancel) {
  Call call = begin(env, request);
  const Bags bags = take_bags(&call);
  const size_t width = take_int(&call);
  const float* vectors = take_vectors(&call, values, bags.members, width);
  const uint64_t* keys = take_int(&call) ? take_array(&call, bags.members, sizeof *keys) : NULL;
  RelataPredictions* predictions = NULL;
  if (SUCCEEDS(&call, relata_engine_fuse, pointer(engine), vectors, keys, bags.members, bags.sizes,
               bags.count, pointer(cancel), &predictions))
    put_predictions(&call, predictions);
  return finish(&call);
}

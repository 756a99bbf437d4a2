// The methods of Native.java that work on an engine: read the request, call, write the reply.
#include "wire.h"

// ---- Arguments, as Request.java writes them -----------------------------------------------------

static RelataEntity take_entity(Call* call) {
  RelataEntity entity;
  entity.start = take_int(call);
  entity.end = take_int(call);
  entity.kind = take_text(call);
  return entity;
}

static RelataInstance take_instance(Call* call) {
  RelataInstance instance;
  instance.text = take_text(call);
  instance.head = take_entity(call);
  instance.tail = take_entity(call);
  return instance;
}

static RelataInstance* take_instances(Call* call, size_t count) {
  RelataInstance* instances = allocate(call, count, sizeof *instances);
  for (size_t i = 0; instances && i < count; i++) instances[i] = take_instance(call);
  return instances;
}

static RelataText* take_texts(Call* call, size_t count) {
  RelataText* texts = allocate(call, count, sizeof *texts);
  for (size_t i = 0; texts && i < count; i++) texts[i] = take_text(call);
  return texts;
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

static RelataIndexOptions take_index_options(Call* call) {
  RelataIndexOptions options;
  relata_index_options_init(&options, sizeof options);
  options.features = take_int(call);
  options.hashes = take_int(call);
  options.bands = take_int(call);
  options.neighbours = take_int(call);
  options.negative = take_text(call);
  return options;
}

// ---- Results, as Reply.java reads them. Each function frees its handle.
// --------------------------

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
  }
  put_int(call, evidence.reduced);
  put_int(call, evidence.truncated);
}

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
    put_evidence(call, predictions, i);
  }
  relata_predictions_free(predictions);
}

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

static void put_writes(Call* call, RelataWrites* writes) {
  RelataWritesView view = {.size = sizeof view};
  relata_writes_view(writes, &view, NULL);
  put_int(call, view.count);
  for (size_t i = 0; i < view.count; i++) {
    if (put_outcome(call, relata_writes_error(writes, i))) put_text(call, view.ids[i]);
  }
  relata_writes_free(writes);
}

// Hands `engine`, which is null if opening failed, over to Java.
static jbyteArray finish_opening(Call* call, RelataEngine* engine) {
  put_long(call, (intptr_t)engine);
  const jbyteArray reply = finish(call);
  if (!reply) relata_engine_close(engine);
  return reply;
}

// ---- Either engine ------------------------------------------------------------------------------

NATIVE(jbyteArray, open, jbyteArray request) {
  Call call = begin(env, request);
  const RelataText path = take_text(&call);
  RelataOpenOptions options;
  relata_open_options_init(&options, sizeof options);
  options.device = take_int(&call);
  options.gpu = take_int(&call);
  options.memory_budget = take_long(&call);
  options.max_calls = take_int(&call);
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

NATIVE(jbyteArray, cosines, jlong engine, jbyteArray request, jlong cancel) {
  Call call = begin(env, request);
  const size_t count = take_int(&call), width = take_int(&call);
  const float* vectors = take_array(&call, count * width, sizeof(float));
  float* matrix = allocate(&call, count * count, sizeof(float));
  if (SUCCEEDS(&call, relata_engine_cosines, pointer(engine), vectors, count, pointer(cancel),
               matrix))
    put(&call, matrix, count * count * sizeof(float));
  return finish(&call);
}

NATIVE(jbyteArray, fuse, jlong engine, jbyteArray request, jlong cancel) {
  Call call = begin(env, request);
  const Bags bags = take_bags(&call);
  const size_t width = take_int(&call);
  const float* vectors = take_array(&call, bags.members * width, sizeof(float));
  const uint64_t* keys = take_int(&call) ? take_array(&call, bags.members, sizeof *keys) : NULL;
  RelataPredictions* predictions = NULL;
  if (SUCCEEDS(&call, relata_engine_fuse, pointer(engine), vectors, keys, bags.members, bags.sizes,
               bags.count, pointer(cancel), &predictions))
    put_predictions(&call, predictions);
  return finish(&call);
}

// ---- An index -----------------------------------------------------------------------------------

NATIVE(jbyteArray, openIndex, jbyteArray request) {
  Call call = begin(env, request);
  const RelataText path = take_text(&call);
  const RelataIndexOptions options = take_index_options(&call);
  RelataEngine* engine = NULL;
  (void)SUCCEEDS(&call, relata_index_open, path.data, path.length, &options, &engine);
  return finish_opening(&call, engine);
}

NATIVE(jbyteArray, indexInMemory, jbyteArray request) {
  Call call = begin(env, request);
  const RelataIndexOptions options = take_index_options(&call);
  RelataEngine* engine = NULL;
  (void)SUCCEEDS(&call, relata_index_in_memory, &options, &engine);
  return finish_opening(&call, engine);
}

NATIVE(jbyteArray, indexInfo, jlong engine) {
  Call call = begin(env, NULL);
  RelataIndexInfo info = {.size = sizeof info};
  if (SUCCEEDS(&call, relata_index_info, pointer(engine), &info)) {
    put_long(&call, info.examples);
    put_long(&call, info.distinct);
    put_long(&call, info.corrections);
    put_int(&call, info.writable);
  }
  return finish(&call);
}

NATIVE(jbyteArray, refresh, jlong engine) {
  Call call = begin(env, NULL);
  bool changed = false;
  if (SUCCEEDS(&call, relata_index_refresh, pointer(engine), &changed)) put_int(&call, changed);
  return finish(&call);
}

NATIVE(jbyteArray, add, jlong engine, jbyteArray request) {
  Call call = begin(env, request);
  const size_t count = take_int(&call);
  RelataExample* examples = allocate(&call, count, sizeof *examples);
  for (size_t i = 0; examples && i < count; i++) {
    examples[i].instance = take_instance(&call);
    examples[i].label = take_text(&call);
    examples[i].id = take_text(&call);
    examples[i].flags = take_int(&call) ? RELATA_EXAMPLE_CORRECTION : 0;
  }
  RelataWrites* writes = NULL;
  if (SUCCEEDS(&call, relata_index_add, pointer(engine), examples, count, &writes))
    put_writes(&call, writes);
  return finish(&call);
}

NATIVE(jbyteArray, relabel, jlong engine, jbyteArray request) {
  Call call = begin(env, request);
  const size_t count = take_int(&call);
  const RelataText* ids = take_texts(&call, count);
  const RelataText* labels = take_texts(&call, count);
  RelataWrites* writes = NULL;
  if (SUCCEEDS(&call, relata_index_relabel, pointer(engine), ids, labels, count, &writes))
    put_writes(&call, writes);
  return finish(&call);
}

NATIVE(jbyteArray, delete, jlong engine, jbyteArray request) {
  Call call = begin(env, request);
  const size_t count = take_int(&call);
  const RelataText* ids = take_texts(&call, count);
  RelataWrites* writes = NULL;
  if (SUCCEEDS(&call, relata_index_delete, pointer(engine), ids, count, &writes))
    put_writes(&call, writes);
  return finish(&call);
}

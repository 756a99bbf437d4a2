// The methods of Native.java that only an index has.
#include "common.h"

static RelataExample* take_examples(Call* call, size_t count) {
  RelataExample* examples = allocate(call, count, sizeof *examples);
  for (size_t i = 0; examples && i < count; i++) {
    examples[i].instance = take_instance(call);
    examples[i].label = take_text(call);
    examples[i].id = take_text(call);
    examples[i].flags = take_int(call) ? RELATA_EXAMPLE_CORRECTION : 0;
  }
  return examples;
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

// Frees `writes`.
static void put_writes(Call* call, RelataWrites* writes) {
  RelataWritesView view = {.size = sizeof view};
  relata_writes_view(writes, &view, NULL);
  put_int(call, view.count);
  for (size_t i = 0; i < view.count; i++) {
    if (put_outcome(call, relata_writes_error(writes, i))) put_text(call, view.ids[i]);
  }
  relata_writes_free(writes);
}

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

NATIVE(jbyteArray, snapshot, jlong engine, jbyteArray request) {
  Call call = begin(env, request);
  const RelataText path = take_text(&call);
  (void)SUCCEEDS(&call, relata_index_snapshot, pointer(engine), path.data, path.length);
  return finish(&call);
}

NATIVE(jbyteArray, add, jlong engine, jbyteArray request) {
  Call call = begin(env, request);
  const size_t count = take_int(&call);
  const RelataExample* examples = take_examples(&call, count);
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

NATIVE(jbyteArray, fitThresholds, jlong engine, jbyteArray request, jlong cancel) {
  Call call = begin(env, request);
  const size_t count = take_int(&call);
  const RelataExample* examples = take_examples(&call, count);
  (void)SUCCEEDS(&call, relata_index_fit_thresholds, pointer(engine), examples, count,
                 pointer(cancel));
  return finish(&call);
}

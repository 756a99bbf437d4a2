// A series of calls to the C entry points, on handles of every kind.

#include "results.h"

// The tiny model's.
#define WIDTH 12

static const char* tests;
static RelataEngine* engines[4];
static RelataFinder* finder;
static RelataCancel* raised;

static RelataEngine* engine(void) { return engines[byte() % LENGTH(engines)]; }

static const RelataCancel* cancel(void) { return rarely() ? raised : NULL; }

static const char* path(const char* name) {
  static char whole[4096];
  snprintf(whole, sizeof whole, "%s%s", tests, name);
  return whole;
}

static void make_engine(void) {
  const char* name = path(byte() % 2 ? "fixtures/model-v1" : "fixtures/index/format-1.index");
  RelataOpenOptions open = {.size = struct_size(sizeof open),
                            .device = number(RELATA_DEVICE_CPU),
                            .gpu = number(0),
                            .memory_budget = number(0),
                            .max_calls = number(0),
                            .int8 = byte() % 2};
  RelataIndexOptions index = {
      struct_size(sizeof index), number(byte() % 2), number(0), number(0), number(0), label()};
  RelataEngine* made = NULL;
  switch (byte() % 6) {
    case 0:
      CALL(relata_engine_open, OR_NULL(name), strlen(name), &open, OR_NULL(&made));
      break;
    case 1:
      CALL(relata_index_in_memory, OR_NULL(&index), OR_NULL(&made));
      break;
    case 2:
      CALL(relata_engine_cascade, engine(), engine(), real(), OR_NULL(&made));
      break;
    case 3:
      CALL(relata_engine_with_threshold, engine(), real(), OR_NULL(&made));
      break;
    case 4:
      CALL(relata_engine_with_precision, engine(), real(), OR_NULL(&made));
      break;
    // A folder is no index, so nothing is written.
    default:
      CHECK(!CALL(relata_index_open, tests, strlen(tests), &index, &made));
  }
  if (!made) return;
  RelataEngine** slot = &engines[byte() % LENGTH(engines)];
  relata_engine_close(*slot);
  *slot = made;
}

static void make_finder(void) {
  relata_finder_free(finder);
  finder = NULL;
  if (rarely()) {
    const char* name = path("bindings/recognizer");
    RelataOpenOptions open = {.size = sizeof open, .device = RELATA_DEVICE_CPU};
    CALL(relata_finder_open_recognizer, OR_NULL(name), strlen(name), &open, &finder);
    return;
  }
  RelataName names[MOST];
  const size_t n = count();
  for (size_t i = 0; i < n; i++) names[i] = (RelataName){text("Ana|Acme|Lee|Peru"), id(), kind()};
  CALL(relata_finder_from_names, OR_NULL(names), n, number(0), OR_NULL(&finder));
}

static void describe(void) {
  RelataEngineInfo info = {.size = struct_size(sizeof info)};
  CALL(relata_engine_info, engine(), OR_NULL(&info));
  RelataIndexInfo index = {.size = struct_size(sizeof index)};
  CALL(relata_index_info, engine(), OR_NULL(&index));
  bool changed;
  CALL(relata_index_refresh, engine(), OR_NULL(&changed));
}

static void score(void) {
  RelataInstance instances[MOST];
  size_t sizes[MOST];
  const size_t n = count(), bags = byte() % 2 ? bag_sizes(n, sizes) : 0;
  for (size_t i = 0; i < n; i++) instances[i] = instance();
  RelataPredictions* predictions;
  if (CALL(relata_engine_score, engine(), OR_NULL(instances), n, bags ? sizes : NULL, bags,
           cancel(), OR_NULL(&predictions)))
    take_predictions(predictions, bags ? bags : n);
  RelataVectors* vectors;
  if (CALL(relata_engine_encode, engine(), OR_NULL(instances), n, cancel(), OR_NULL(&vectors)))
    take_vectors(vectors, n);
}

static void fuse(void) {
  float vectors[MOST * WIDTH], cosines[MOST * MOST];
  uint64_t keys[MOST];
  size_t sizes[MOST];
  const size_t n = count(), bags = bag_sizes(n, sizes);
  for (size_t i = 0; i < n * WIDTH; i++) vectors[i] = i % 4 ? vectors[i - 1] : real();
  for (size_t i = 0; i < n; i++) keys[i] = byte() % 4;
  CALL(relata_engine_cosines, engine(), OR_NULL(vectors), n, cancel(), OR_NULL(cosines));
  RelataPredictions* predictions;
  if (CALL(relata_engine_fuse, engine(), OR_NULL(vectors), byte() % 2 ? keys : NULL, n, sizes, bags,
           cancel(), OR_NULL(&predictions)))
    take_predictions(predictions, bags);
}

static void change_index(void) {
  RelataExample examples[MOST];
  RelataText ids[MOST], labels[MOST];
  const size_t n = count();
  for (size_t i = 0; i < n; i++) {
    ids[i] = id(), labels[i] = label();
    examples[i] = (RelataExample){instance(), labels[i], ids[i], number(byte() % 2)};
  }
  RelataWrites* writes = NULL;
  switch (byte() % 5) {
    case 0:
      CALL(relata_index_relabel, engine(), OR_NULL(ids), OR_NULL(labels), n, &writes);
      break;
    case 1:
      CALL(relata_index_delete, engine(), OR_NULL(ids), n, OR_NULL(&writes));
      break;
    case 2:
      CALL(relata_index_fit_thresholds, engine(), OR_NULL(examples), n, cancel());
      break;
    default:
      CALL(relata_index_add, engine(), OR_NULL(examples), n, OR_NULL(&writes));
  }
  if (writes) take_writes(writes, n);
}

static void extract(void) {
  RelataDocument documents[MOST];
  RelataMention mentions[MOST][3];
  const size_t n = count();
  for (size_t i = 0; i < n; i++) {
    documents[i] = (RelataDocument){sentence(), OR_NULL(mentions[i]), byte() % 4};
    for (size_t j = 0; j < documents[i].mention_count; j++)
      mentions[i][j] = (RelataMention){entity(5 * j, 5 * j + 4), id()};
  }
  const RelataTypeRule rule = {label(), kind(), kind()};
  const RelataExtractOptions options = {
      struct_size(sizeof options), byte() % 2, byte() % 2, OR_NULL(&rule), rarely(), NULL};
  RelataFacts* facts;
  if (CALL(relata_engine_extract, engine(), finder, OR_NULL(documents), n, OR_NULL(&options),
           cancel(), OR_NULL(&facts)))
    take_facts(facts, documents, n);
}

static void print_panic(void* context, RelataLogLevel level, const char* message) {
  (void)context;
  if (level == RELATA_LOG_LEVEL_ERROR) fprintf(stderr, "%s\n", message);
}

void make_calls(const char* tests_folder, const uint8_t* bytes, size_t length) {
  static RelataEngine* model;
  if (!model) {
    tests = tests_folder;
    relata_set_log(print_panic, NULL);
    relata_cancel_raise(raised = relata_cancel_new());
    const char* name = path("fixtures/model-v1");
    RelataOpenOptions open = {.size = sizeof open, .device = RELATA_DEVICE_CPU};
    CHECK(CALL(relata_engine_open, name, strlen(name), &open, &model));
  }
  // The last slot starts null.
  CHECK(CALL(relata_engine_with_threshold, model, 0.01f, &engines[0]));
  CHECK(CALL(relata_index_in_memory, NULL, &engines[1]));
  CHECK(CALL(relata_engine_cascade, engines[1], engines[0], 0.5f, &engines[2]));

  void (*const calls[])(void) = {make_engine, make_finder,  describe, score,
                                 fuse,        change_index, extract};
  for (next = bytes, left = length; left;) calls[byte() % LENGTH(calls)]();

  for (size_t i = 0; i < LENGTH(engines); i++) relata_engine_close(engines[i]), engines[i] = NULL;
  relata_finder_free(finder);
  finder = NULL;
}

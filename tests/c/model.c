// A model through the C ABI. The argument is the folder of the fixtures.
#include <math.h>

#include "check.h"

static char path[4096];
static RelataEngine* engine;

static void bad_items_get_their_own_errors(void) {
  const RelataInstance good = instance("😀 Zoë joined 東京大学", "Zoë", "東京大学");
  CHECK(good.head.start == 5 && good.head.end == 9);
  RelataInstance batch[] = {good, good, good, good, good, good, good};
  batch[1].head.end = 5;
  batch[2].head.end = 4;
  batch[3].tail.end = 99;
  batch[4].head.end = 8;
  batch[5].text = text("\xff is not text in UTF-8 at all, however long");
  const char* complaints[] = {"empty", "reversed", "past the end", "inside a character", "UTF-8"};

  RelataPredictions* predictions = score(engine, batch, 7);
  const RelataPredictionsView view = view_of(predictions);
  CHECK(view.count == 7 && view.label_count == 3 && equals(view.labels[view.negative], "NA"));
  for (size_t item = 1; item <= 5; item++) {
    CHECK(view.statuses[item] == RELATA_STATUS_INVALID_INPUT && view.best[item] == -1);
    CHECK(says(relata_predictions_error(predictions, item), complaints[item - 1]));
    CHECK(isnan(view.scores[3 * item]) && evidence_of(predictions, item).sentence_count == 0);
  }
  CHECK(view.statuses[6] == RELATA_STATUS_OK && !relata_predictions_error(predictions, 6));
  CHECK(view.best[6] >= 0 && memcmp(view.scores, view.scores + 18, 3 * sizeof(float)) == 0);
  relata_predictions_free(predictions);
}

static void text_goes_on_past_a_nul(void) {
  RelataInstance batch[] = {instance("Ana founded Acme", "Ana", "Acme"),
                            instance("Ana founded? Acme", "Ana", "Acme")};
  batch[1].text.data = "Ana founded\0 Acme";
  RelataPredictions* predictions = score(engine, batch, 2);
  const float* scores = view_of(predictions).scores;
  CHECK(!isnan(scores[0]) && memcmp(scores, scores + 3, 3 * sizeof(float)) == 0);
  relata_predictions_free(predictions);
}

static void the_stages_add_up_to_scoring(void) {
  const RelataInstance bag[] = {
      instance("Ana founded Acme.", "Ana", "Acme"), instance("Ana works at Acme", "Ana", "Acme"),
      instance("Ana left Acme.", "Ana", "Acme"), instance("ANA founded Acme.", "ANA", "Acme")};
  const size_t sizes[] = {4, 0};
  RelataPredictions *whole = NULL, *fused = NULL;
  OK(relata_engine_score(engine, bag, 4, sizes, 2, NULL, &whole, NULL));
  CHECK(says(relata_predictions_error(whole, 1), "empty"));
  const RelataEvidence evidence = evidence_of(whole, 0);
  CHECK(evidence.sentence_count == 4 && evidence.merge_count == 2 && evidence.merges[1].light == 4);
  CHECK(evidence.sentences[3].duplicate_of == 0 && evidence.sentences[3].depth == -1);

  RelataVectors* vectors = NULL;
  RelataVectorsView view = {.size = sizeof view};
  OK(relata_engine_encode(engine, bag, 4, NULL, &vectors, NULL));
  OK(relata_vectors_view(vectors, &view, NULL));
  CHECK(view.count == 4 && view.width == 12 && !relata_vectors_error(vectors, 0));
  float cosines[9];
  OK(relata_engine_cosines(engine, view.values, 3, NULL, cosines, NULL));
  CHECK(fabsf(cosines[3] + cosines[4] + cosines[5] - evidence.sentences[1].weight) < 1e-5f);
  OK(relata_engine_fuse(engine, view.values, view.keys, 4, sizes, 1, NULL, &fused, NULL));
  CHECK(memcmp(view_of(whole).scores, view_of(fused).scores, 3 * sizeof(float)) == 0);

  relata_vectors_free(vectors);
  relata_predictions_free(whole);
  relata_predictions_free(fused);
}

static void a_wrong_call_fails_and_leaves_its_output_alone(void) {
  const RelataInstance one = instance("Ana founded Acme", "Ana", "Acme");
  const size_t sizes[] = {SIZE_MAX, 2};
  RelataPredictions* out = NULL;
  const RelataStatus wrong = RELATA_STATUS_INVALID_ARGUMENT;
  CHECK(relata_engine_score(NULL, &one, 1, NULL, 0, NULL, &out, NULL) == wrong);
  CHECK(relata_engine_score(engine, NULL, 1, NULL, 0, NULL, &out, NULL) == wrong);
  CHECK(relata_engine_score(engine, &one, 1, NULL, 1, NULL, &out, NULL) == wrong);
  CHECK(relata_engine_score(engine, &one, 1, sizes, 2, NULL, &out, NULL) == wrong);
  CHECK(relata_engine_score(engine, &one, SIZE_MAX, NULL, 0, NULL, &out, NULL) == wrong);
  CHECK(relata_engine_score(engine, &one, 1, NULL, 0, NULL, NULL, NULL) == wrong);

  RelataCancel* cancel = relata_cancel_new();
  relata_cancel_raise(cancel);
  CHECK(relata_engine_score(engine, &one, 1, NULL, 0, cancel, &out, NULL) ==
        RELATA_STATUS_CANCELLED);
  relata_cancel_free(cancel);
  CHECK(out == NULL);

  RelataEngine* other = NULL;
  RelataError* error = NULL;
  CHECK(relata_engine_open("no/such/model", 13, NULL, &other, &error) == RELATA_STATUS_IO);
  CHECK(!other && relata_error_status(error) == RELATA_STATUS_IO && says(error, "no/such/model"));
  relata_error_free(error);
  const RelataOpenOptions options = {.size = sizeof options, .device = 99};
  CHECK(relata_engine_open(path, strlen(path), &options, &other, NULL) == wrong);
}

static void structs_may_be_older_or_newer_than_the_library(void) {
  // On the heap, where the sanitizer sees one byte too many.
  const size_t old_size = offsetof(RelataEngineInfo, device_reason);
  uint32_t* old = malloc(old_size);
  memcpy(old, &old_size, sizeof old_size);
  OK(relata_engine_info(engine, (RelataEngineInfo*)(void*)old, NULL));
  CHECK(old[offsetof(RelataEngineInfo, device) / sizeof *old] == RELATA_DEVICE_CPU);
  free(old);

  struct {
    RelataOpenOptions known;
    size_t unknown;
  } newer = {.unknown = 7};
  OK(relata_open_options_init(&newer.known, sizeof newer));
  CHECK(newer.known.size == sizeof newer && newer.unknown == 0);
  newer.unknown = 1;
  RelataEngine* other = NULL;
  CHECK(relata_engine_open(path, strlen(path), &newer.known, &other, NULL) ==
        RELATA_STATUS_UNSUPPORTED);

  RelataEngineInfo forgotten = {0};
  CHECK(relata_engine_info(engine, &forgotten, NULL) == RELATA_STATUS_INVALID_ARGUMENT);
}

static void count_devices(void* count, RelataLogLevel level, const char* message) {
  *(int*)count += level == RELATA_LOG_LEVEL_INFO && strstr(message, "runs on cpu");
}

static void the_log_goes_to_the_callback_until_it_is_removed(void) {
  int count = 0;
  relata_set_log(count_devices, &count);
  relata_engine_close(open_on_cpu(path));
  relata_set_log(NULL, NULL);
  relata_engine_close(open_on_cpu(path));
  CHECK(count == 1);
}

static void results_outlive_their_engine(void) {
  RelataEngine* other = open_on_cpu(path);
  RelataPredictions* predictions = score(other, NULL, 0);
  relata_engine_close(other);
  const RelataPredictionsView view = view_of(predictions);
  CHECK(view.count == 0 && equals(view.labels[2], "works_at"));
  relata_predictions_free(predictions);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  snprintf(path, sizeof path, "%s/pytorch/entities", argv[1]);
  engine = open_on_cpu(path);
  RUN(bad_items_get_their_own_errors);
  RUN(text_goes_on_past_a_nul);
  RUN(the_stages_add_up_to_scoring);
  RUN(a_wrong_call_fails_and_leaves_its_output_alone);
  RUN(structs_may_be_older_or_newer_than_the_library);
  RUN(the_log_goes_to_the_callback_until_it_is_removed);
  RUN(results_outlive_their_engine);
  relata_engine_close(engine);
}

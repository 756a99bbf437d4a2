// Scores bags of sentences with a model, and prints each entity pair's best relation.
//
//   python3 examples/to_tsv.py test.jsonl | score_bags MODEL
//
// Each input line has tab-separated fields: the pair's name, the start and end bytes of the head
// and of the tail, and the text. Consecutive lines with one name make a bag.
#define _POSIX_C_SOURCE 200809L
#include <relata.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char** pairs;  // each instance's line, cut off after the pair's name
  RelataInstance* instances;
  size_t* bag_sizes;
  size_t count, bag_count, capacity;
} Corpus;

static void fail(const char* message) {
  fprintf(stderr, "score_bags: %s\n", message);
  exit(EXIT_FAILURE);
}

static void* resize(void* array, size_t bytes) {
  if (!(array = realloc(array, bytes))) fail("out of memory");
  return array;
}

// Takes over `line`, since the instance points into it.
static void add_line(Corpus* corpus, char* line) {
  RelataInstance instance = {0};
  int name_end = 0, text_tab = 0;
  sscanf(line, "%*[^\t]%n%zu%zu%zu%zu%n", &name_end, &instance.head.start, &instance.head.end,
         &instance.tail.start, &instance.tail.end, &text_tab);
  if (text_tab == 0 || line[text_tab] != '\t') fail("expected a name, four offsets and a text");
  instance.text.data = line + text_tab + 1;
  instance.text.length = strcspn(instance.text.data, "\r\n");
  line[name_end] = '\0';

  if (corpus->count == corpus->capacity) {
    const size_t capacity = corpus->capacity = 2 * corpus->capacity + 64;
    corpus->pairs = resize(corpus->pairs, capacity * sizeof *corpus->pairs);
    corpus->instances = resize(corpus->instances, capacity * sizeof *corpus->instances);
    corpus->bag_sizes = resize(corpus->bag_sizes, capacity * sizeof *corpus->bag_sizes);
  }
  if (corpus->count == 0 || strcmp(line, corpus->pairs[corpus->count - 1]) != 0)
    corpus->bag_sizes[corpus->bag_count++] = 0;
  corpus->bag_sizes[corpus->bag_count - 1]++;
  corpus->pairs[corpus->count] = line;
  corpus->instances[corpus->count++] = instance;
}

static void print_bags(const Corpus* corpus, const RelataPredictions* predictions) {
  RelataError* error = NULL;
  RelataPredictionsView view = {.size = sizeof view};
  if (relata_predictions_view(predictions, &view, &error)) fail(relata_error_message(error));

  for (size_t bag = 0, first = 0; bag < view.count; first += corpus->bag_sizes[bag++]) {
    printf("%s\t", corpus->pairs[first]);
    if (view.statuses[bag] != RELATA_STATUS_OK) {
      printf("error: %s\n", relata_error_message(relata_predictions_error(predictions, bag)));
    } else if (view.best[bag] < 0) {
      printf("no answer\n");
    } else {
      const RelataText label = view.labels[view.best[bag]];
      const float score = view.scores[bag * view.label_count + view.best[bag]];
      printf("%.*s\t%.9g\n", (int)label.length, label.data, score);
    }
  }
}

int main(int argc, char** argv) {
  if (argc != 2) fail("usage: score_bags MODEL < BAGS.tsv");
  RelataError* error = NULL;
  RelataEngine* engine = NULL;
  RelataEngineInfo info = {.size = sizeof info};
  if (relata_engine_open(argv[1], strlen(argv[1]), NULL, &engine, &error) ||
      relata_engine_info(engine, &info, &error))
    fail(relata_error_message(error));
  fprintf(stderr, "on the %s: %.*s\n", info.device == RELATA_DEVICE_CUDA ? "GPU" : "CPU",
          (int)info.device_reason.length, info.device_reason.data);

  Corpus corpus = {0};
  char* line = NULL;
  for (size_t size = 0; getline(&line, &size, stdin) > 0; line = NULL, size = 0)
    add_line(&corpus, line);
  free(line);

  RelataPredictions* predictions = NULL;
  if (relata_engine_score(engine, corpus.instances, corpus.count, corpus.bag_sizes,
                          corpus.bag_count, NULL, &predictions, &error))
    fail(relata_error_message(error));
  print_bags(&corpus, predictions);

  relata_predictions_free(predictions);
  relata_engine_close(engine);
  for (size_t i = 0; i < corpus.count; i++) free(corpus.pairs[i]);
  free(corpus.pairs);
  free(corpus.instances);
  free(corpus.bag_sizes);
  return EXIT_SUCCESS;
}

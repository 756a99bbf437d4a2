// An index through the C ABI.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static RelataInstance founded, joined;

static RelataStatus finish(RelataWrites* writes) {
  RelataWritesView view = {.size = sizeof view};
  OK(relata_writes_view(writes, &view, NULL));
  const RelataStatus status = view.statuses[0];
  relata_writes_free(writes);
  return status;
}

static void teach(const RelataEngine* index, RelataExample example) {
  teach_all(index, &example, 1);
}

// A null label is "no neighbours".
static bool answers(const RelataEngine* index, RelataInstance question, const char* label) {
  RelataPredictions* predictions = score(index, &question, 1);
  const RelataPredictionsView view = view_of(predictions);
  OK(view.statuses[0]);
  const bool right = view.best[0] < 0 ? !label : label && equals(view.labels[view.best[0]], label);
  relata_predictions_free(predictions);
  return right;
}

static void it_learns_explains_and_forgets(void) {
  RelataEngine* index = NULL;
  OK(relata_index_in_memory(NULL, &index, NULL));
  CHECK(answers(index, founded, NULL));

  const RelataExample examples[] = {{founded, text("founder"), text("one"), 0},
                                    {joined, text(" "), text("two"), 0},
                                    {joined, text("member"), {0}, 0}};
  RelataWrites* writes = NULL;
  RelataWritesView view = {.size = sizeof view};
  OK(relata_index_add(index, examples, 3, &writes, NULL));
  OK(relata_writes_view(writes, &view, NULL));
  CHECK(view.count == 3 && equals(view.ids[0], "one") && view.ids[2].length > 0);
  CHECK(view.statuses[1] == RELATA_STATUS_INVALID_INPUT &&
        says(relata_writes_error(writes, 1), "blank"));
  relata_writes_free(writes);

  RelataPredictions* predictions = score(index, &founded, 1);
  const RelataNeighbour nearest = evidence_of(predictions, 0).neighbours[0];
  CHECK(equals(nearest.id, "one") && nearest.similarity == 1);
  CHECK(equals(view_of(predictions).labels[nearest.label], "founder"));
  CHECK(evidence_of(predictions, 0).neighbour_instance_count == 0);
  relata_predictions_free(predictions);

  RelataEngine* with_texts = NULL;
  OK(relata_engine_with_neighbour_texts(index, &with_texts, NULL));
  predictions = score(with_texts, &founded, 1);
  relata_engine_close(with_texts);
  const RelataEvidence evidence = evidence_of(predictions, 0);
  const RelataInstance stored = evidence.neighbour_instances[0];
  CHECK(evidence.neighbour_instance_count == evidence.neighbour_count);
  CHECK(equals(stored.text, founded.text.data) && stored.tail.start == founded.tail.start);
  relata_predictions_free(predictions);

  const RelataText id = text("one"), label = text("owner");
  OK(relata_index_relabel(index, &id, &label, 1, &writes, NULL));
  CHECK(finish(writes) == RELATA_STATUS_OK && answers(index, founded, "owner"));
  for (int again = 0; again < 2; again++) {
    OK(relata_index_delete(index, &id, 1, &writes, NULL));
    CHECK(finish(writes) == (again ? RELATA_STATUS_NOT_FOUND : RELATA_STATUS_OK));
  }
  teach(index, (RelataExample){joined, text("NA"), {0}, RELATA_EXAMPLE_CORRECTION});
  CHECK(answers(index, joined, "NA"));

  RelataIndexInfo info = {.size = sizeof info};
  OK(relata_index_info(index, &info, NULL));
  CHECK(info.examples == 2 && info.distinct == 1 && info.corrections == 1 && info.writable);
  RelataVectors* vectors = NULL;
  CHECK(relata_engine_encode(index, &joined, 1, NULL, &vectors, NULL) == RELATA_STATUS_UNSUPPORTED);
  relata_engine_close(index);
}

static void a_file_has_one_writer_and_any_readers(void) {
  char folder[] = "/tmp/relata-XXXXXX", path[64];
  CHECK(mkdtemp(folder));
  snprintf(path, sizeof path, "%s/index", folder);
  RelataIndexOptions options;
  OK(relata_index_options_init(&options, sizeof options));
  options.negative = text("nothing");
  RelataEngine *writer = NULL, *second = NULL;
  OK(relata_index_open(path, strlen(path), &options, &writer, NULL));
  CHECK(relata_index_open(path, strlen(path), NULL, &second, NULL) == RELATA_STATUS_BUSY);

  RelataEngine* reader = open_on_cpu(path);
  const RelataExample example = {founded, text("nothing"), {0}, 0};
  RelataWrites* writes = NULL;
  CHECK(relata_index_add(reader, &example, 1, &writes, NULL) == RELATA_STATUS_READ_ONLY);

  const pid_t child = fork();
  if (child == 0) {
    CHECK(relata_index_add(writer, &example, 1, &writes, NULL) == RELATA_STATUS_FORKED);
    relata_engine_close(writer);
    _exit(0);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);

  teach(writer, example);
  bool changed = false;
  CHECK(answers(reader, founded, NULL));
  OK(relata_index_refresh(reader, &changed, NULL));
  CHECK(changed && answers(reader, founded, "nothing"));
  RelataPredictions* labels = score(reader, NULL, 0);
  CHECK(view_of(labels).negative == 0);
  relata_predictions_free(labels);
  relata_engine_close(reader);
  relata_engine_close(writer);

  char remove[64];
  snprintf(remove, sizeof remove, "rm -r %s", folder);
  CHECK(system(remove) == 0);
}

enum { BATCH = 4, BATCHES = 12 };

static void* add_batches(void* index) {
  for (int batch = 0; batch < BATCHES; batch++) {
    char ids[BATCH][24];
    RelataExample examples[BATCH];
    for (int i = 0; i < BATCH; i++) {
      snprintf(ids[i], sizeof ids[i], "%d", batch * BATCH + i);
      examples[i] = (RelataExample){founded, text("founder"), text(ids[i]), 0};
    }
    teach_all(index, examples, BATCH);
  }
  return NULL;
}

static size_t examples_in(const char* path) {
  RelataEngine* index = open_on_cpu(path);
  RelataIndexInfo info = {.size = sizeof info};
  OK(relata_index_info(index, &info, NULL));
  relata_engine_close(index);
  return info.examples;
}

static void a_snapshot_holds_whole_writes_and_loses_none(void) {
  char folder[] = "/tmp/relata-XXXXXX", path[64], copy[64];
  CHECK(mkdtemp(folder));
  snprintf(path, sizeof path, "%s/index", folder);
  snprintf(copy, sizeof copy, "%s/copy", folder);
  RelataEngine* writer = NULL;
  OK(relata_index_open(path, strlen(path), NULL, &writer, NULL));
  RelataEngine* reader = open_on_cpu(path);

  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, add_batches, writer) == 0);
  for (int round = 0; round < 6; round++) {
    OK(relata_index_snapshot(round % 2 ? writer : reader, copy, strlen(copy), NULL));
    CHECK(examples_in(copy) % BATCH == 0 && unlink(copy) == 0);
  }
  CHECK(pthread_join(thread, NULL) == 0);
  OK(relata_index_snapshot(reader, copy, strlen(copy), NULL));
  CHECK(examples_in(copy) == BATCH * BATCHES);
  CHECK(relata_index_snapshot(reader, path, strlen(path), NULL) != RELATA_STATUS_OK);
  CHECK(examples_in(path) == BATCH * BATCHES);
  relata_engine_close(reader);
  relata_engine_close(writer);
  CHECK(unlink(copy) == 0 && unlink(path) == 0 && rmdir(folder) == 0);
}

int main(void) {
  founded = instance("Ana founded Acme", "Ana", "Acme");
  joined = instance("Lee joined the Bank of Peru", "Lee", "Bank of Peru");
  RUN(it_learns_explains_and_forgets);
  RUN(a_file_has_one_writer_and_any_readers);
  RUN(a_snapshot_holds_whole_writes_and_loses_none);
}

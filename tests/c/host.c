// The library as a guest: threads, small stacks and fork. The argument is the folder of the
// fixtures.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static char path[4096];
static RelataEngine* engine;
static float expected;

static float first_score(const RelataEngine* from) {
  const RelataInstance one = instance("Ana founded Acme", "Ana", "Acme");
  RelataPredictions* predictions = score(from, &one, 1);
  const float first = view_of(predictions).scores[0];
  relata_predictions_free(predictions);
  return first;
}

static void in_threads(size_t count, void* (*work)(void*)) {
  pthread_attr_t small;
  pthread_t threads[64];
  CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 128 << 10));
  for (size_t i = 0; i < count; i++) CHECK(!pthread_create(&threads[i], &small, work, (void*)i));
  for (size_t i = 0; i < count; i++) CHECK(!pthread_join(threads[i], NULL));
  pthread_attr_destroy(&small);
}

static void* open_engine(void* unused) {
  engine = open_on_cpu(path);
  return unused;
}

static void* score_and_err(void* number) {
  RelataInstance bad = instance("Ana founded Acme", "Ana", "Acme");
  bad.tail.end = 100 + (size_t)number;
  char complaint[32];
  snprintf(complaint, sizeof complaint, "12..%zu ", bad.tail.end);
  RelataPredictions* predictions = score(engine, &bad, 1);
  CHECK(first_score(engine) == expected);
  CHECK(says(relata_predictions_error(predictions, 0), complaint));
  relata_predictions_free(predictions);
  return NULL;
}

static void* close_engine(void* unused) {
  relata_engine_close(engine);
  return unused;
}

static void threads_with_small_stacks_share_an_engine(void) {
  in_threads(1, open_engine);
  expected = first_score(engine);
  OK(relata_set_threads(3, NULL));
  in_threads(64, score_and_err);
  in_threads(1, close_engine);
}

static void a_forked_child_gets_an_error_and_can_open_its_own(void) {
  engine = open_on_cpu(path);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const RelataInstance one = instance("Ana founded Acme", "Ana", "Acme");
    RelataPredictions* out = NULL;
    CHECK(relata_engine_score(engine, &one, 1, NULL, 0, NULL, &out, NULL) == RELATA_STATUS_FORKED);
    relata_engine_close(engine);
    CHECK(first_score(open_on_cpu(path)) == expected);
    _exit(0);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK(first_score(engine) == expected);
  relata_engine_close(engine);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  snprintf(path, sizeof path, "%s/pytorch/entities", argv[1]);
  RUN(threads_with_small_stacks_share_an_engine);
  RUN(a_forked_child_gets_an_error_and_can_open_its_own);
}

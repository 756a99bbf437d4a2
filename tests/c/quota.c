// The thread pool follows the process's share of the CPUs, however many handles there are.
// The argument is the folder of the fixtures.
#define _GNU_SOURCE
#include <glob.h>
#include <sched.h>

#include "check.h"

static char path[4096];

static size_t thread_count(void) {
  glob_t tasks;
  CHECK(glob("/proc/self/task/*", 0, NULL, &tasks) == 0);
  const size_t count = tasks.gl_pathc;
  globfree(&tasks);
  return count;
}

// An affinity mask stands in for a cgroup's quota, which takes privileges to set.
static void eight_handles_on_one_cpu_share_one_thread(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);

  const size_t before = thread_count();
  const RelataInstance founded = instance("Ana founded Acme", "Ana", "Acme");
  RelataEngine* engines[8];
  for (size_t i = 0; i < 8; i++) {
    engines[i] = open_on_cpu(path);
    relata_predictions_free(score(engines[i], &founded, 1));
  }
  CHECK(thread_count() == before + 1);
  for (size_t i = 0; i < 8; i++) relata_engine_close(engines[i]);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  snprintf(path, sizeof path, "%s/pytorch/entities", argv[1]);
  RUN(eight_handles_on_one_cpu_share_one_thread);
}

// Run with the library of panicking.rs. The argument is a model folder.
#include "../c/check.h"

static const char* path;

static void a_panic_comes_back_as_an_error(void) {
  RelataEngine* engine = NULL;
  RelataError* error = NULL;
  CHECK(relata_engine_open(path, strlen(path), NULL, &engine, &error) == RELATA_STATUS_INTERNAL);
  CHECK(!engine && says(error, "forced panic"));
  relata_error_free(error);
  OK(relata_index_in_memory(NULL, &engine, NULL));
  relata_engine_close(engine);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  path = argv[1];
  RUN(a_panic_comes_back_as_an_error);
}

// A client built when the growable structs were shorter, so it has its own declarations in place of
// relata.h. The argument is a model folder.
#include <stdint.h>
#include <string.h>

#include "../c/assertions.h"

typedef struct {
  size_t size;
  uint32_t device, gpu;
} OpenOptions, EngineInfo;

typedef struct {
  size_t size;
  uint32_t features, hashes;
} IndexOptions;

typedef struct Engine Engine;
typedef struct Error Error;
enum { OK = 0, DEVICE_CPU = 1 };

uint32_t relata_open_options_init(OpenOptions*, size_t);
uint32_t relata_index_options_init(IndexOptions*, size_t);
uint32_t relata_engine_open(const char*, size_t, const OpenOptions*, Engine**, Error**);
uint32_t relata_index_in_memory(const IndexOptions*, Engine**, Error**);
uint32_t relata_engine_info(const Engine*, EngineInfo*, Error**);
void relata_engine_close(Engine*);

static const char* path;

// Each struct is followed by bytes that are invalid as options, and that must not change.
enum { GUARD_BYTES = 128, GUARD = 0xA5 };

static void* guarded(size_t size) {
  return memset(malloc(size + GUARD_BYTES), GUARD, size + GUARD_BYTES);
}

static void check_and_free(void* block, size_t size) {
  for (size_t i = 0; i < GUARD_BYTES; i++) CHECK(((unsigned char*)block)[size + i] == GUARD);
  free(block);
}

static void an_old_client_opens_a_model(void) {
  OpenOptions* options = guarded(sizeof *options);
  CHECK(relata_open_options_init(options, sizeof *options) == OK);
  CHECK(options->size == sizeof *options);
  options->device = DEVICE_CPU;
  Engine* engine = NULL;
  CHECK(relata_engine_open(path, strlen(path), options, &engine, NULL) == OK);
  EngineInfo* info = guarded(sizeof *info);
  info->size = sizeof *info;
  CHECK(relata_engine_info(engine, info, NULL) == OK && info->device == DEVICE_CPU);
  relata_engine_close(engine);
  check_and_free(options, sizeof *options);
  check_and_free(info, sizeof *info);
}

static void an_old_client_makes_an_index(void) {
  IndexOptions* options = guarded(sizeof *options);
  CHECK(relata_index_options_init(options, sizeof *options) == OK);
  Engine* engine = NULL;
  CHECK(relata_index_in_memory(options, &engine, NULL) == OK);
  relata_engine_close(engine);
  check_and_free(options, sizeof *options);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  path = argv[1];
  RUN(an_old_client_opens_a_model);
  RUN(an_old_client_makes_an_index);
}

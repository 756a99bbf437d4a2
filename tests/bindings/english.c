// Opens the ready model by its name, and asks it for a relation that it lacks.
#include <relata.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void) {
  RelataOpenOptions options;
  relata_open_options_init(&options, sizeof options);
  options.device = RELATA_DEVICE_CPU;
  options.f32 = 1;
  RelataEngine *engine = NULL, *some = NULL;
  RelataError* error = NULL;
  if (chdir("/") || relata_engine_open("english", 7, &options, &engine, &error)) {
    fprintf(stderr, "%s\n", relata_error_message(error));
    return 1;
  }
  const RelataText unknown = {"no_such_thing", 13};
  return relata_engine_with_relations(engine, &unknown, 1, &some, &error) !=
             RELATA_STATUS_INVALID_ARGUMENT ||
         !strstr(relata_error_message(error), "no relation \"no_such_thing\"");
}

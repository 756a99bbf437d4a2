// What the C tests share.
#pragma once
#include <relata.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "assertions.h"

#define OK(call) CHECK((call) == RELATA_STATUS_OK)

static inline RelataText text(const char* string) { return (RelataText){string, strlen(string)}; }

static inline bool equals(RelataText found, const char* string) {
  return found.length == strlen(string) && memcmp(found.data, string, found.length) == 0;
}

static inline RelataEntity find(const char* sentence, const char* name) {
  const size_t start = strstr(sentence, name) - sentence;
  return (RelataEntity){.start = start, .end = start + strlen(name)};
}

static inline RelataInstance instance(const char* sentence, const char* head, const char* tail) {
  return (RelataInstance){text(sentence), find(sentence, head), find(sentence, tail)};
}

static inline bool says(const RelataError* error, const char* words) {
  return strstr(relata_error_message(error), words) != NULL;
}

static inline RelataPredictionsView view_of(const RelataPredictions* predictions) {
  RelataPredictionsView view = {.size = sizeof view};
  OK(relata_predictions_view(predictions, &view, NULL));
  return view;
}

static inline RelataEvidence evidence_of(const RelataPredictions* predictions, size_t item) {
  RelataEvidence evidence = {.size = sizeof evidence};
  OK(relata_predictions_evidence(predictions, item, &evidence, NULL));
  return evidence;
}

static inline RelataFactsView facts_of(const RelataFacts* facts) {
  RelataFactsView view = {.size = sizeof view};
  OK(relata_facts_view(facts, &view, NULL));
  return view;
}

static inline RelataExtractOptions default_extract_options(void) {
  RelataExtractOptions options;
  OK(relata_extract_options_init(&options, sizeof options));
  return options;
}

static inline void teach_all(const RelataEngine* index, const RelataExample* examples,
                             size_t count) {
  RelataWrites* writes = NULL;
  OK(relata_index_add(index, examples, count, &writes, NULL));
  for (size_t i = 0; i < count; i++) CHECK(!relata_writes_error(writes, i));
  relata_writes_free(writes);
}

static inline RelataEngine* open_on_cpu(const char* path) {
  RelataOpenOptions options;
  OK(relata_open_options_init(&options, sizeof options));
  options.device = RELATA_DEVICE_CPU;
  RelataEngine* engine = NULL;
  OK(relata_engine_open(path, strlen(path), &options, &engine, NULL));
  return engine;
}

static inline RelataPredictions* score(const RelataEngine* engine, const RelataInstance* instances,
                                       size_t count) {
  RelataPredictions* predictions = NULL;
  OK(relata_engine_score(engine, instances, count, NULL, 0, NULL, &predictions, NULL));
  return predictions;
}

// What several files of native methods read or write.
#pragma once
#include "wire.h"

// Java cannot read the header, so its enums cross as their ordinals.
_Static_assert(RELATA_DEVICE_AUTO == 0 && RELATA_DEVICE_CPU == 1 && RELATA_DEVICE_CUDA == 2,
               "the order of Device");
_Static_assert(RELATA_FEATURES_RICH == 0 && RELATA_FEATURES_PAPER == 1,
               "the order of IndexOptions.Features");
_Static_assert(RELATA_ENGINE_KIND_INDEX == 1 && RELATA_ENGINE_KIND_MODEL == 2,
               "the order of EngineKind, from 1");
_Static_assert(RELATA_OFFSET_UNIT_BYTES == 0 && RELATA_OFFSET_UNIT_CODE_POINTS == 1 &&
                   RELATA_OFFSET_UNIT_UTF16 == 2,
               "the order of OffsetUnit");

static inline RelataText* take_texts(Call* call, size_t count) {
  RelataText* texts = allocate(call, count, sizeof *texts);
  for (size_t i = 0; texts && i < count; i++) texts[i] = take_text(call);
  return texts;
}

static inline RelataEntity take_entity(Call* call) {
  RelataEntity entity;
  entity.start = take_int(call);
  entity.end = take_int(call);
  entity.kind = take_text(call);
  return entity;
}

static inline RelataInstance take_instance(Call* call) {
  RelataInstance instance;
  instance.text = take_text(call);
  instance.head = take_entity(call);
  instance.tail = take_entity(call);
  return instance;
}

static inline RelataDocument take_document(Call* call) {
  const RelataText text = take_text(call);
  const bool searched = take_int(call);
  const size_t count = take_int(call);
  RelataMention* mentions = searched || count ? allocate(call, count, sizeof *mentions) : NULL;
  for (size_t i = 0; mentions && i < count; i++) {
    mentions[i].entity = take_entity(call);
    mentions[i].id = take_text(call);
  }
  return (RelataDocument){text, mentions, count};
}

static inline RelataOpenOptions take_open_options(Call* call) {
  RelataOpenOptions options;
  relata_open_options_init(&options, sizeof options);
  options.device = take_int(call);
  options.gpu = take_int(call);
  options.memory_budget = take_long(call);
  options.max_calls = take_int(call);
  options.int8 = take_int(call);
  options.paper_scores = take_int(call);
  options.f32 = take_int(call);
  return options;
}

// A request is one Java array, so its offsets fit an int.
static inline void put_span(Call* call, RelataSpan span) {
  put_int(call, span.start);
  put_int(call, span.end);
}

// Hands `engine`, which is null if opening failed, over to Java.
static inline jbyteArray finish_opening(Call* call, RelataEngine* engine) {
  put_long(call, (intptr_t)engine);
  const jbyteArray reply = finish(call);
  if (!reply) relata_engine_close(engine);
  return reply;
}

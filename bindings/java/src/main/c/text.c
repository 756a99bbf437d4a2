// The methods of Native.java that apply the library's rules for text.
#include "common.h"

NATIVE(jbyteArray, convertSpans, jbyteArray request) {
  Call call = begin(env, request);
  const RelataText text = take_text(&call);
  const uint32_t from = take_int(&call), to = take_int(&call);
  const size_t count = take_int(&call);
  RelataSpan* spans = allocate(&call, count, sizeof *spans);
  for (size_t i = 0; spans && i < count; i++) {
    spans[i].start = take_int(&call);
    spans[i].end = take_int(&call);
  }
  if (SUCCEEDS(&call, relata_convert_spans, text.data, text.length, spans, count, from, to,
               spans)) {
    put_int(&call, count);
    for (size_t i = 0; i < count; i++) put_span(&call, spans[i]);
  }
  return finish(&call);
}

NATIVE(jbyteArray, defaultId, jbyteArray request) {
  Call call = begin(env, request);
  const RelataText mention = take_text(&call);
  // The first call only measures. If it fails, so does the second, which says why.
  size_t length = 0;
  relata_default_id(mention.data, mention.length, NULL, 0, &length, NULL);
  char* id = allocate(&call, length, 1);
  if (SUCCEEDS(&call, relata_default_id, mention.data, mention.length, id, length, &length))
    put_text(&call, (RelataText){id, length});
  return finish(&call);
}

NATIVE(jbyteArray, parseTypeRule, jbyteArray request) {
  Call call = begin(env, request);
  const RelataText text = take_text(&call);
  RelataTypeRule rule;
  if (SUCCEEDS(&call, relata_type_rule_parse, text.data, text.length, &rule)) {
    put_text(&call, rule.relation);
    put_text(&call, rule.head);
    put_text(&call, rule.tail);
  }
  return finish(&call);
}

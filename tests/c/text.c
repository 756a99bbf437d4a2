// The library's rules for text, through the C ABI.
#include "check.h"

static const char sentence[] = "😀 Zoë joined 東京大学";

static RelataStatus convert(RelataSpan* spans, size_t count, uint32_t from, uint32_t to,
                            RelataError** error) {
  return relata_convert_spans(sentence, strlen(sentence), spans, count, from, to, spans, error);
}

static void spans_convert_between_any_two_units(void) {
  // The emoji, Zoë, and the university: in bytes, in code points, and in UTF-16.
  const RelataSpan in_unit[3][3] = {
      {{0, 4}, {5, 9}, {17, 29}}, {{0, 1}, {2, 5}, {13, 17}}, {{0, 2}, {3, 6}, {14, 18}}};
  for (uint32_t from = 0; from < 3; from++) {
    for (uint32_t to = 0; to < 3; to++) {
      RelataSpan spans[3];
      memcpy(spans, in_unit[from], sizeof spans);
      OK(convert(spans, 3, from, to, NULL));
      CHECK(memcmp(spans, in_unit[to], sizeof spans) == 0);
    }
  }
  OK(convert(NULL, 0, RELATA_OFFSET_UNIT_BYTES, RELATA_OFFSET_UNIT_UTF16, NULL));
  CHECK(convert(NULL, 0, RELATA_OFFSET_UNIT_BYTES, 3, NULL) == RELATA_STATUS_INVALID_ARGUMENT);
}

static void a_bad_span_is_named_in_its_own_unit_and_nothing_is_written(void) {
  const struct {
    uint32_t unit;
    RelataSpan span;
    const char* message;
  } cases[] = {
      {RELATA_OFFSET_UNIT_BYTES, {0, 2}, "0..2 starts or ends inside a character"},
      {RELATA_OFFSET_UNIT_UTF16, {1, 6}, "1..6 starts or ends inside a character"},
      {RELATA_OFFSET_UNIT_UTF16, {0, 1}, "0..1 starts or ends inside a character"},
      {RELATA_OFFSET_UNIT_CODE_POINTS, {2, 18}, "past the end of the text (17 code points)"},
      {RELATA_OFFSET_UNIT_CODE_POINTS, {5, 2}, "5..2 is reversed"},
      {RELATA_OFFSET_UNIT_CODE_POINTS, {2, 2}, "2..2 is empty"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    RelataSpan spans[] = {{5, 6}, cases[i].span};
    RelataError* error = NULL;
    const uint32_t other = (cases[i].unit + 1) % 3;
    CHECK(convert(spans, 2, cases[i].unit, other, &error) == RELATA_STATUS_INVALID_INPUT);
    CHECK(says(error, cases[i].message) && spans[0].start == 5 && spans[0].end == 6);
    relata_error_free(error);
  }
}

static void a_default_id_is_written_only_where_it_fits(void) {
  const RelataText mention = text(" Zoe\u0308\u00a0\n Li");
  char id[8] = "-";
  size_t length = 0;
  OK(relata_default_id(mention.data, mention.length, NULL, 0, &length, NULL));
  CHECK(length == strlen("Zoë Li"));
  OK(relata_default_id(mention.data, mention.length, id, length - 1, &length, NULL));
  CHECK(id[0] == '-');
  OK(relata_default_id(mention.data, mention.length, id, length, &length, NULL));
  CHECK(equals((RelataText){id, length}, "Zoë Li"));
  CHECK(relata_default_id("\xff", 1, id, sizeof id, &length, NULL) == RELATA_STATUS_INVALID_INPUT);
}

static void a_type_rule_is_read_as_the_command_reads_it(void) {
  const RelataText written = text("a=b = PER , ");
  RelataTypeRule rule;
  OK(relata_type_rule_parse(written.data, written.length, &rule, NULL));
  CHECK(equals(rule.relation, "a=b") && equals(rule.head, "PER") && rule.tail.length == 0);
  RelataError* error = NULL;
  CHECK(relata_type_rule_parse("founded=PER", 11, &rule, &error) == RELATA_STATUS_INVALID_ARGUMENT);
  CHECK(says(error, "RELATION=HEAD,TAIL"));
  relata_error_free(error);
}

int main(void) {
  RUN(spans_convert_between_any_two_units);
  RUN(a_bad_span_is_named_in_its_own_unit_and_nothing_is_written);
  RUN(a_default_id_is_written_only_where_it_fits);
  RUN(a_type_rule_is_read_as_the_command_reads_it);
}

// Runs the shared cases from C. README.md describes the arguments and the output.
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <time.h>

#include "../c/check.h"

// The arguments of a "%.*s".
#define TEXT(value) (int)(value).length, (value).data

enum { MAX_ROWS = 128, TIMED_ITEMS = 256 };

static struct {
  char name[32], text[512];
} rows[MAX_ROWS];
static RelataExample examples[MAX_ROWS];
static RelataInstance questions[MAX_ROWS];
static RelataDocument documents[MAX_ROWS];
static RelataMention mentions[MAX_ROWS][2];
static RelataName names[2 * MAX_ROWS];
static RelataInstance named[MAX_ROWS];
static size_t bag_sizes[MAX_ROWS], example_count, question_count, bag_count, document_count,
    name_count;

static void add_document(RelataInstance row, const char* head_id, bool given) {
  RelataMention* pair = mentions[document_count];
  pair[0] = (RelataMention){{row.head.start, row.head.end, text("PER")}, text(head_id)};
  pair[1] = (RelataMention){{row.tail.start, row.tail.end, text("ORG")}, text("")};
  documents[document_count++] = (RelataDocument){row.text, given ? pair : NULL, given ? 2 : 0};
  if (!given) named[name_count / 2] = row;
  for (size_t i = 0; !given && i < 2; i++) {
    const RelataEntity entity = pair[i].entity;
    const RelataText name = {row.text.data + entity.start, entity.end - entity.start};
    names[name_count++] = (RelataName){name, pair[i].id, entity.kind};
  }
}

static void read_cases(const char* path) {
  FILE* file = fopen(path, "r");
  CHECK(file);
  char verb[8];
  RelataInstance next = {0};
  for (size_t i = 0; fscanf(file, "%7s %31s %zu %zu %zu %zu %*u %*u %*u %*u %511[^\n]", verb,
                            rows[i].name, &next.head.start, &next.head.end, &next.tail.start,
                            &next.tail.end, rows[i].text) == 7;
       i++) {
    CHECK(i + 1 < MAX_ROWS);
    next.text = text(rows[i].text);
    for (char* nul = rows[i].text; (nul = strchr(nul, '~'));) *nul++ = '\0';
    if (strcmp(verb, "teach") == 0) {
      examples[example_count++] = (RelataExample){.instance = next, .label = text(rows[i].name)};
    } else if (strcmp(verb, "ask") == 0) {
      if (bag_count == 0 || strcmp(rows[i].name, rows[i - 1].name) != 0) bag_count++;
      bag_sizes[bag_count - 1]++;
      questions[question_count++] = next;
    } else if (strcmp(verb, "bare") == 0) {
      documents[document_count++] = (RelataDocument){next.text, mentions[0], 0};
    } else {
      add_document(next, rows[i].name, strcmp(verb, "given") == 0);
    }
  }
  CHECK(feof(file) && fclose(file) == 0);
}

static unsigned bits(float value) {
  uint32_t raw;
  memcpy(&raw, &value, sizeof raw);
  return raw;
}

static void print(const RelataPredictions* predictions, size_t item) {
  const RelataPredictionsView view = view_of(predictions);
  const RelataEvidence evidence = evidence_of(predictions, item);
  for (size_t i = 0; i < evidence.skipped_count; i++)
    printf("skipped %zu %u\n", evidence.skipped[i].sentence, evidence.skipped[i].status);
  if (view.statuses[item] != RELATA_STATUS_OK) {
    printf("error %u\n", view.statuses[item]);
    return;
  }
  const RelataText best = view.best[item] < 0 ? text("-") : view.labels[view.best[item]];
  printf("%.*s e:%u", TEXT(best), view.engines[item]);
  for (size_t i = 0; i < view.label_count; i++)
    printf(" %x", bits(view.scores[item * view.label_count + i]));
  for (size_t i = 0; i < view.label_count; i++) {
    if (view.accepted[item * view.label_count + i]) printf(" a:%.*s", TEXT(view.labels[i]));
  }
  for (size_t i = 0; i < evidence.sentence_count; i++) {
    const RelataSentence s = evidence.sentences[i];
    printf(" s:%x:%x:%d:%d:%d", bits(s.score), bits(s.weight), s.depth, s.duplicate_of,
           s.truncated);
  }
  for (size_t i = 0; i < evidence.merge_count; i++)
    printf(" m:%u:%u", evidence.merges[i].heavy, evidence.merges[i].light);
  for (size_t i = 0; i < evidence.neighbour_count; i++) {
    const RelataNeighbour n = evidence.neighbours[i];
    const RelataText label = view.labels[n.label];
    printf(" n:%.*s:%.*s:%zu:%u:%x", TEXT(n.id), TEXT(label), n.examples, n.sentence,
           bits(n.similarity));
  }
  printf(" %u %u\n", evidence.reduced, evidence.truncated);
}

static void print_facts(const RelataEngine* engine, const RelataFinder* finder,
                        RelataExtractOptions options) {
  RelataFacts* facts = NULL;
  OK(relata_engine_extract(engine, finder, documents, document_count, &options, NULL, &facts,
                           NULL));
  const RelataFactsView view = facts_of(facts);
  for (size_t i = 0; i < view.count; i++) {
    const RelataFact f = view.facts[i];
    printf("%.*s/%.*s %.*s %.*s/%.*s %x e:%u", TEXT(f.head), TEXT(f.head_kind), TEXT(f.relation),
           TEXT(f.tail), TEXT(f.tail_kind), bits(f.score), f.engine);
    for (size_t j = 0; j < f.support_count; j++) {
      const RelataSupport s = view.supports[f.first_support + j];
      printf(" %zu:%zu-%zu:%zu-%zu:%zu-%zu:%x:%d%d%d", s.document, s.sentence.start, s.sentence.end,
             s.head.start, s.head.end, s.tail.start, s.tail.end, bits(s.score), s.limited,
             s.truncated, s.reduced);
    }
    printf("\n");
  }
  for (size_t i = 0; i < view.notice_count; i++)
    printf("notice %zu %u\n", view.notices[i].document, view.notices[i].status);
  relata_facts_free(facts);
}

static void print_extractions(const RelataEngine* model) {
  RelataEngine *index = NULL, *cascade = NULL, *lenient = NULL;
  RelataFinder *finder = NULL, *row_finder = NULL;
  OK(relata_index_in_memory(NULL, &index, NULL));
  teach_all(index, examples, example_count);
  OK(relata_engine_cascade(index, model, 0.75f, &cascade, NULL));
  OK(relata_engine_with_threshold(cascade, 0.25f, &lenient, NULL));
  OK(relata_finder_from_names(names, name_count, RELATA_NAMES_IGNORE_CASE, &finder, NULL));
  // Each row's name is one that no text has, so that only its alias finds it.
  RelataNameRow name_rows[2 * MAX_ROWS];
  for (size_t i = 0; i < name_count; i++) {
    const RelataText id = names[i].id.length ? names[i].id : names[i].name;
    name_rows[i] = (RelataNameRow){text("unseen"), id, names[i].kind, &names[i].name, 1};
  }
  OK(relata_finder_from_name_rows(name_rows, name_count, RELATA_NAMES_IGNORE_CASE, &row_finder,
                                  NULL));

  const RelataText written = text("works_at=PER,ORG");
  RelataTypeRule rule;
  OK(relata_type_rule_parse(written.data, written.length, &rule, NULL));
  RelataExtractOptions merged = default_extract_options(), unsplit = merged;
  merged.merge = unsplit.unsplit = 1;
  unsplit.type_rules = &rule;
  unsplit.type_rule_count = 1;
  print_facts(lenient, finder, default_extract_options());
  print_facts(lenient, row_finder, merged);
  print_facts(lenient, finder, unsplit);
  print_facts(lenient, NULL, default_extract_options());

  relata_finder_free(row_finder);
  relata_finder_free(finder);
  relata_engine_close(lenient);
  relata_engine_close(cascade);
  relata_engine_close(index);
}

static void print_heads(void) {
  for (size_t i = 0; i < name_count / 2; i++) {
    const RelataText whole = named[i].text;
    RelataSpan head = {named[i].head.start, named[i].head.end};
    char id[64];
    size_t length = 0;
    OK(relata_default_id(whole.data + head.start, head.end - head.start, id, sizeof id, &length,
                         NULL));
    OK(relata_convert_spans(whole.data, whole.length, &head, 1, RELATA_OFFSET_UNIT_BYTES,
                            RELATA_OFFSET_UNIT_CODE_POINTS, &head, NULL));
    printf("%.*s %zu-%zu\n", (int)length, id, head.start, head.end);
  }
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void print_time(const RelataEngine* engine, size_t size) {
  RelataInstance batch[TIMED_ITEMS];
  for (size_t i = 0; i < TIMED_ITEMS; i++) batch[i] = questions[0];
  double best = INFINITY;
  for (int round = 0; round < 200; round++) {
    const double start = microseconds();
    for (size_t done = 0; done < TIMED_ITEMS; done += size) {
      RelataPredictions* predictions = score(engine, batch, size);
      for (size_t i = 0; i < size; i++) evidence_of(predictions, i);
      relata_predictions_free(predictions);
    }
    const double taken = microseconds() - start;
    if (taken < best) best = taken;
  }
  printf("%.2f\n", best / TIMED_ITEMS);
}

int main(int argc, char** argv) {
  CHECK(argc == 4);
  read_cases(argv[2]);
  RelataEngine* engine = NULL;
  if (strcmp(argv[1], "teach") == 0) {
    OK(relata_index_open(argv[3], strlen(argv[3]), NULL, &engine, NULL));
    teach_all(engine, examples, example_count);
    char snapshot[512];
    snprintf(snapshot, sizeof snapshot, "%s.snapshot", argv[3]);
    OK(relata_index_snapshot(engine, snapshot, strlen(snapshot), NULL));
  } else if (strcmp(argv[1], "text") == 0) {
    print_heads();
  } else if (strcmp(argv[1], "extract") == 0) {
    engine = open_on_cpu(argv[3]);
    print_extractions(engine);
  } else if (strcmp(argv[1], "ask") == 0 || strcmp(argv[1], "paper") == 0) {
    RelataOpenOptions options;
    OK(relata_open_options_init(&options, sizeof options));
    options.device = RELATA_DEVICE_CPU;
    options.paper_scores = strcmp(argv[1], "paper") == 0;
    OK(relata_engine_open(argv[3], strlen(argv[3]), &options, &engine, NULL));
    for (int skipping = 0; skipping < 2; skipping++) {
      RelataPredictions* predictions = NULL;
      OK((skipping ? relata_engine_score_skipping_bad : relata_engine_score)(
          engine, questions, question_count, bag_sizes, bag_count, NULL, &predictions, NULL));
      for (size_t bag = 0; bag < bag_count; bag++) print(predictions, bag);
      relata_predictions_free(predictions);
    }
  } else {
    engine = open_on_cpu(argv[3]);
    OK(relata_set_threads(1, NULL));
    print_time(engine, 1);
    print_time(engine, TIMED_ITEMS);
  }
  relata_engine_close(engine);
}

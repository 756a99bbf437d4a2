// Extraction, the cascade and thresholds through the C ABI. The argument is the fixtures' folder.
#include "check.h"

static char model_path[512], recognizer_path[512];
static RelataInstance founded;

// It knows that Ana founded Acme, and that Acme did not found Ana.
static RelataEngine* taught_index(void) {
  const RelataExample examples[] = {
      {.instance = founded, .label = text("founder")},
      {.instance = instance("Ana founded Acme", "Acme", "Ana"), .label = text("NA")}};
  RelataEngine* index = NULL;
  OK(relata_index_in_memory(NULL, &index, NULL));
  teach_all(index, examples, 2);
  return index;
}

static RelataFacts* extract(const RelataEngine* engine, const RelataFinder* finder,
                            const RelataDocument* documents, size_t count,
                            const RelataExtractOptions* options) {
  RelataFacts* facts = NULL;
  OK(relata_engine_extract(engine, finder, documents, count, options, NULL, &facts, NULL));
  return facts;
}

static bool covers(RelataDocument document, RelataSpan span, const char* words) {
  return equals((RelataText){document.text.data + span.start, span.end - span.start}, words);
}

static void facts_point_into_their_documents_and_outlive_their_engine(void) {
  const RelataName names[] = {{text("lee"), text("Q1"), text("PER")}, {.name = text("𠮷田")}};
  RelataFinder* finder = NULL;
  CHECK(relata_finder_from_names(names, 2, 2, &finder, NULL) == RELATA_STATUS_INVALID_ARGUMENT);
  OK(relata_finder_from_names(names, 2, RELATA_NAMES_IGNORE_CASE, &finder, NULL));
  RelataEngine* index = taught_index();
  const RelataDocument document = {.text = text("😀 It rained. Lee founded 𠮷田")};
  RelataFacts* facts = extract(index, finder, &document, 1, NULL);
  relata_engine_close(index);
  relata_finder_free(finder);

  const RelataFactsView view = facts_of(facts);
  CHECK(view.count == 1 && view.support_count == 1 && view.notice_count == 0);
  const RelataFact fact = view.facts[0];
  CHECK(equals(fact.head, "Q1") && equals(fact.relation, "founder") && equals(fact.tail, "𠮷田"));
  CHECK(equals(fact.head_kind, "PER") && fact.tail_kind.length == 0);
  CHECK(fact.engine == RELATA_ENGINE_KIND_INDEX && fact.score >= 0.5f);
  const RelataSupport support = view.supports[fact.first_support];
  CHECK(covers(document, support.sentence, "Lee founded 𠮷田"));
  CHECK(covers(document, support.head, "Lee") && covers(document, support.tail, "𠮷田"));
  relata_facts_free(facts);
}

static void a_bad_document_gets_a_notice_and_the_rest_are_read(void) {
  const RelataMention pair[] = {{.entity = founded.head}, {.entity = founded.tail}};
  const RelataDocument documents[] = {{founded.text, pair, 2},
                                      {text("Ana"), pair, 2},
                                      {.text = text("Ana \xff")},
                                      {founded.text, NULL, 2},
                                      {founded.text, pair, 2}};
  RelataEngine* index = taught_index();
  RelataExtractOptions options = default_extract_options();
  for (options.merge = 0; options.merge < 2; options.merge++) {
    RelataFacts* facts = extract(index, NULL, documents, 5, &options);
    const RelataFactsView view = facts_of(facts);
    CHECK(view.count == (options.merge ? 1 : 2) && view.support_count == 2);
    CHECK(view.supports[0].document == 0 && view.supports[1].document == 4);
    CHECK(view.notice_count == 3);
    for (size_t i = 0; i < 3; i++)
      CHECK(view.notices[i].document == i + 1 && view.notices[i].sentence.end == 0);
    CHECK(view.notices[0].status == RELATA_STATUS_INVALID_INPUT);
    CHECK(strstr(view.notices[0].message, "12..16") && strstr(view.notices[1].message, "UTF-8"));
    relata_facts_free(facts);
  }
  relata_engine_close(index);
}

static void a_document_that_says_it_has_no_entities_needs_no_finder(void) {
  const RelataMention none[1] = {0};
  const RelataDocument documents[] = {{founded.text, none, 0}, {founded.text, NULL, 0}};
  RelataEngine* index = taught_index();
  RelataFacts* facts = extract(index, NULL, documents, 2, NULL);
  const RelataFactsView view = facts_of(facts);
  CHECK(view.count == 0 && view.notice_count == 1 && view.notices[0].document == 1);
  relata_facts_free(facts);
  relata_engine_close(index);
}

static void name_rows_with_one_id_are_one_entity(void) {
  const RelataText aliases[] = {text(""), text(" Ana ")};
  RelataNameRow rows[] = {{.name = text("Ana Lund "), .aliases = aliases, .alias_count = 2},
                          {text("A. Lund"), text(" Ana Lund"), text("PER"), NULL, 0},
                          {.name = text("Acme")}};
  RelataFinder* finder = NULL;
  OK(relata_finder_from_name_rows(rows, 3, 0, &finder, NULL));
  RelataEngine* index = taught_index();
  RelataFacts* facts = extract(index, finder, &(RelataDocument){.text = founded.text}, 1, NULL);
  const RelataFactsView view = facts_of(facts);
  CHECK(view.count == 1 && equals(view.facts[0].head, "Ana Lund"));
  CHECK(equals(view.facts[0].head_kind, "PER"));
  relata_facts_free(facts);
  relata_finder_free(finder);
  relata_engine_close(index);

  RelataError* error = NULL;
  rows[0].kind = text("ORG");
  CHECK(relata_finder_from_name_rows(rows, 3, 0, &finder, &error) == RELATA_STATUS_INVALID_INPUT);
  CHECK(says(error, "row 1: \"Ana Lund\" has the type"));
  relata_error_free(error);
  rows[0].name = text(" ");
  CHECK(relata_finder_from_name_rows(rows, 1, 0, &finder, NULL) == RELATA_STATUS_INVALID_INPUT);
}

static void a_recognizer_gives_types_which_rules_can_refuse(void) {
  RelataFinder* finder = NULL;
  CHECK(relata_finder_open_recognizer(model_path, strlen(model_path), NULL, &finder, NULL) &&
        !finder);
  OK(relata_finder_open_recognizer(recognizer_path, strlen(recognizer_path), NULL, &finder, NULL));
  RelataEngine* index = taught_index();
  const RelataDocument document = {.text = text("Lee founded Acme")};
  RelataTypeRule rule = {text("founder"), text("PER"), text("ORG")};
  RelataExtractOptions options = default_extract_options();
  options.type_rules = &rule;
  options.type_rule_count = 1;
  RelataFacts* facts = extract(index, finder, &document, 1, &options);
  CHECK(facts_of(facts).count == 1 && equals(facts_of(facts).facts[0].tail_kind, "ORG"));
  relata_facts_free(facts);

  rule.tail = text("LOC");
  facts = extract(index, finder, &document, 1, &options);
  CHECK(facts_of(facts).count == 0);
  relata_facts_free(facts);
  relata_finder_free(finder);
  relata_engine_close(index);
}

static void a_failed_extraction_gives_no_facts(void) {
  RelataEngine* index = taught_index();
  const RelataDocument document = {.text = founded.text};
  const RelataTypeRule unknown = {.relation = text("owner")};
  RelataExtractOptions options = default_extract_options();
  options.type_rules = &unknown;
  options.type_rule_count = 1;
  RelataCancel* cancel = relata_cancel_new();
  relata_cancel_raise(cancel);
  RelataFacts* facts = NULL;
  CHECK(relata_engine_extract(index, NULL, &document, 1, &options, NULL, &facts, NULL) ==
        RELATA_STATUS_INVALID_ARGUMENT);
  CHECK(relata_engine_extract(index, NULL, NULL, 1, NULL, NULL, &facts, NULL) ==
        RELATA_STATUS_INVALID_ARGUMENT);
  CHECK(relata_engine_extract(index, NULL, &document, 1, NULL, cancel, &facts, NULL) ==
        RELATA_STATUS_CANCELLED);
  CHECK(!facts);
  relata_cancel_free(cancel);
  relata_engine_close(index);
}

static RelataEngineKind who_answers(const RelataEngine* engine, RelataInstance question) {
  RelataPredictions* predictions = score(engine, &question, 1);
  const RelataEngineKind kind = view_of(predictions).engines[0];
  relata_predictions_free(predictions);
  return kind;
}

static void a_cascades_handles_close_in_any_order(void) {
  enum { INDEX, MODEL, CASCADE };
  const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  const RelataInstance unseen = instance("Lee never heard of Peru", "Lee", "Peru");
  for (size_t order = 0; order < 6; order++) {
    RelataEngine* open[3] = {taught_index(), open_on_cpu(model_path), NULL};
    CHECK(relata_engine_cascade(open[MODEL], open[INDEX], 0, &open[CASCADE], NULL) ==
          RELATA_STATUS_UNSUPPORTED);
    OK(relata_engine_cascade(open[INDEX], open[MODEL], 1, &open[CASCADE], NULL));
    CHECK(who_answers(open[CASCADE], unseen) == RELATA_ENGINE_KIND_MODEL);
    const RelataExample fix = {founded, text("owner"), {0}, RELATA_EXAMPLE_CORRECTION};
    teach_all(open[INDEX], &fix, 1);

    for (size_t step = 0; step < 3; step++) {
      relata_engine_close(open[orders[order][step]]);
      open[orders[order][step]] = NULL;
      CHECK(!open[INDEX] || who_answers(open[INDEX], founded) == RELATA_ENGINE_KIND_INDEX);
      CHECK(!open[MODEL] || who_answers(open[MODEL], founded) == RELATA_ENGINE_KIND_MODEL);
      CHECK(!open[CASCADE] || who_answers(open[CASCADE], founded) == RELATA_ENGINE_KIND_INDEX);
      CHECK(!open[CASCADE] || who_answers(open[CASCADE], unseen) == RELATA_ENGINE_KIND_MODEL);
    }
  }
}

static size_t accepted_count(const RelataEngine* engine, RelataInstance question) {
  RelataPredictions* predictions = score(engine, &question, 1);
  const RelataPredictionsView view = view_of(predictions);
  size_t count = 0;
  for (size_t i = 0; i < view.label_count; i++) count += view.accepted[i];
  relata_predictions_free(predictions);
  return count;
}

static void each_handle_has_its_own_threshold(void) {
  RelataEngine *model = open_on_cpu(model_path), *lenient = NULL, *strict = NULL;
  CHECK(relata_engine_with_threshold(model, 2, &strict, NULL) == RELATA_STATUS_INVALID_ARGUMENT);
  OK(relata_engine_with_threshold(model, 1e-6f, &lenient, NULL));
  OK(relata_engine_with_threshold(model, 1, &strict, NULL));
  relata_engine_close(model);
  // The third label is the negative one.
  CHECK(accepted_count(lenient, founded) == 2 && accepted_count(strict, founded) == 0);
  relata_engine_close(lenient);
  relata_engine_close(strict);
}

static void a_precision_needs_fitted_thresholds(void) {
  RelataEngine *index = taught_index(), *precise = NULL;
  CHECK(relata_engine_with_precision(index, 0.9f, &precise, NULL) == RELATA_STATUS_UNSUPPORTED);
  const RelataInstance unseen = instance("Lee founded Nova last year", "Lee", "Nova");
  RelataExample validation[30] = {0};
  for (size_t i = 0; i < 20; i++)
    validation[i] = (RelataExample){.instance = unseen, .label = text("founder")};
  RelataError* error = NULL;
  CHECK(relata_index_fit_thresholds(index, validation, 21, NULL, &error) &&
        says(error, "example 20"));
  relata_error_free(error);
  CHECK(relata_index_fit_thresholds(index, validation, 19, NULL, NULL) ==
        RELATA_STATUS_INVALID_INPUT);
  for (int i = 20; i < 30; i++) {
    validation[i] = (RelataExample){
        .instance = instance("Zoe founded Nova last year", "Zoe", "Nova"), .label = text("NA")};
  }
  OK(relata_index_fit_thresholds(index, validation, 30, NULL, NULL));

  // Twenty right answers of thirty show a precision of 50%, but not of 99%.
  for (int reached = 0; reached < 2; reached++) {
    OK(relata_engine_with_precision(index, reached ? 0.5f : 0.99f, &precise, NULL));
    CHECK(accepted_count(precise, unseen) == (size_t)reached);
    relata_engine_close(precise);
  }
  relata_engine_close(index);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  snprintf(model_path, sizeof model_path, "%s/pytorch/entities", argv[1]);
  snprintf(recognizer_path, sizeof recognizer_path, "%s/../bindings/recognizer", argv[1]);
  founded = instance("Ana founded Acme", "Ana", "Acme");
  RUN(facts_point_into_their_documents_and_outlive_their_engine);
  RUN(a_bad_document_gets_a_notice_and_the_rest_are_read);
  RUN(a_document_that_says_it_has_no_entities_needs_no_finder);
  RUN(name_rows_with_one_id_are_one_entity);
  RUN(a_recognizer_gives_types_which_rules_can_refuse);
  RUN(a_failed_extraction_gives_no_facts);
  RUN(a_cascades_handles_close_in_any_order);
  RUN(each_handle_has_its_own_threshold);
  RUN(a_precision_needs_fitted_thresholds);
}

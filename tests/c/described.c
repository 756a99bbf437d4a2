// Relations described in words, through the C ABI. The argument is the fixtures' folder.
#include "check.h"

static char path[512];
static const char story[] = "Ana founded Acme";
static const char founding[] = "{head} founded {tail}.";

static RelataEngine* describing_founded(const RelataEngine* folder) {
  const RelataDescription founded = {.relation = text("founded"), .text = text(founding)};
  RelataEngine* own = NULL;
  OK(relata_engine_describe(folder, &founded, 1, &own, NULL));
  return own;
}

static void descriptions_given_at_run_time_score_as_the_folders_do(void) {
  const RelataInstance asked = instance(story, "Ana", "Acme");
  RelataEngine* folder = open_on_cpu(path);
  RelataEngine* own = describing_founded(folder);
  RelataPredictions* all = score(folder, &asked, 1);
  relata_engine_close(folder);
  RelataPredictions* one = score(own, &asked, 1);
  relata_engine_close(own);

  const RelataPredictionsView of_all = view_of(all), of_one = view_of(one);
  CHECK(of_all.label_count == 3 && equals(of_all.labels[2], "works_for"));
  CHECK(of_one.label_count == 2 && equals(of_one.labels[0], "NA"));
  CHECK(equals(of_one.labels[1], "founded") && of_one.scores[1] == of_all.scores[1]);

  const RelataEvidence evidence = evidence_of(all, 0);
  CHECK(evidence.description_count == 3 && evidence.descriptions[0].length == 0);
  CHECK(equals(evidence.descriptions[1], founding));
  CHECK(equals(evidence.descriptions[2], "{head} works for {tail}.") ||
        equals(evidence.descriptions[2], "{tail} employs {head}."));
  relata_predictions_free(all);
  relata_predictions_free(one);
}

static void a_fact_names_the_description_that_fired(void) {
  RelataEngine *folder = open_on_cpu(path), *own = describing_founded(folder), *lenient = NULL;
  // The weights are random, so any score must do.
  OK(relata_engine_with_threshold(own, 1e-9f, &lenient, NULL));
  const RelataMention mentions[] = {{.entity = find(story, "Ana")},
                                    {.entity = find(story, "Acme")}};
  const RelataDocument document = {text(story), mentions, 2};
  RelataFacts* facts = NULL;
  OK(relata_engine_extract(lenient, NULL, &document, 1, NULL, NULL, &facts, NULL));
  relata_engine_close(lenient);
  relata_engine_close(own);
  relata_engine_close(folder);

  const RelataFactsView view = facts_of(facts);
  CHECK(view.count > 0);
  for (size_t i = 0; i < view.count; i++) CHECK(equals(view.descriptions[i], founding));
  relata_facts_free(facts);
}

static void a_bad_description_and_another_kind_of_engine_are_refused(void) {
  const RelataDescription descriptions[] = {
      {.relation = text("founded"), .text = text(founding)},
      {.relation = text("owns"), .text = text("{head} owns.")}};
  RelataEngine *folder = open_on_cpu(path), *index = NULL, *own = NULL;
  RelataError* error = NULL;
  CHECK(relata_engine_describe(folder, descriptions, 2, &own, &error) ==
        RELATA_STATUS_INVALID_INPUT);
  CHECK(says(error, "description 1") && !own);
  relata_error_free(error);
  relata_engine_close(folder);

  OK(relata_index_in_memory(NULL, &index, NULL));
  CHECK(relata_engine_describe(index, descriptions, 1, &own, NULL) == RELATA_STATUS_UNSUPPORTED);
  relata_engine_close(index);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  snprintf(path, sizeof path, "%s/model-v2-described", argv[1]);
  RUN(descriptions_given_at_run_time_score_as_the_folders_do);
  RUN(a_fact_names_the_description_that_fired);
  RUN(a_bad_description_and_another_kind_of_engine_are_refused);
}

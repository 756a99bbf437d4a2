// A joint model through the C ABI. The argument is the fixtures' folder.
#include "check.h"

static RelataEngine* model;
static const char story[] = "Zoe Park paid. Orbis thanked filler. Park thanked Acme.";

static void it_needs_no_finder_and_its_facts_cross_sentences(void) {
  RelataEngineInfo info = {.size = sizeof info};
  OK(relata_engine_info(model, &info, NULL));
  CHECK(info.has_model && !info.has_index && info.vector_width == 0);

  const RelataDocument document = {.text = text(story)};
  RelataFacts* facts = NULL;
  OK(relata_engine_extract(model, NULL, &document, 1, NULL, NULL, &facts, NULL));
  const RelataFactsView view = facts_of(facts);
  CHECK(view.count == 1 && view.notice_count == 0);
  const RelataFact fact = view.facts[0];
  CHECK(equals(fact.head, "Zoe Park") && equals(fact.relation, "funds"));
  CHECK(equals(fact.tail, "Orbis") && equals(fact.tail_kind, "ORG"));
  const RelataSupport support = view.supports[fact.first_support];
  CHECK(support.tail.start == find(story, "Orbis").start);
  CHECK(support.sentence.end - support.sentence.start > strlen("Orbis thanked filler."));
  relata_facts_free(facts);
}

static void it_scores_a_marked_pair_and_has_no_sentence_vectors(void) {
  const RelataInstance asked = instance("Ana Lee founded Acme.", "Ana Lee", "Acme");
  RelataPredictions* predictions = score(model, &asked, 1);
  const RelataPredictionsView view = view_of(predictions);
  CHECK(equals(view.labels[view.best[0]], "founded"));
  relata_predictions_free(predictions);

  RelataVectors* vectors = NULL;
  CHECK(relata_engine_encode(model, &asked, 1, NULL, &vectors, NULL) == RELATA_STATUS_UNSUPPORTED);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  char path[512];
  snprintf(path, sizeof path, "%s/model-v2", argv[1]);
  model = open_on_cpu(path);
  RUN(it_needs_no_finder_and_its_facts_cross_sentences);
  RUN(it_scores_a_marked_pair_and_has_no_sentence_vectors);
  relata_engine_close(model);
}

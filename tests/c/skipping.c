// Scoring bags without their bad sentences. The argument is the fixtures' folder.
#include "check.h"

static RelataEngine* model;
static RelataInstance founded, left, reversed, too_long;

static RelataPredictions* score_skipping(const RelataInstance* instances, size_t count,
                                         const size_t* sizes, size_t bags) {
  RelataPredictions* predictions = NULL;
  OK(relata_engine_score_skipping_bad(model, instances, count, sizes, bags, NULL, &predictions,
                                      NULL));
  return predictions;
}

// A reversed span is refused when it is read, and an entity that is too long only by the model.
static void a_bag_scores_as_if_its_bad_sentences_were_not_there(void) {
  const RelataInstance instances[] = {too_long, founded, reversed, left, founded, left};
  const size_t sizes[] = {4, 2};
  RelataPredictions* predictions = score_skipping(instances, 6, sizes, 2);
  const RelataPredictionsView view = view_of(predictions);
  OK(view.statuses[0]);
  CHECK(memcmp(view.scores, view.scores + view.label_count, view.label_count * sizeof(float)) == 0);

  const RelataEvidence evidence = evidence_of(predictions, 0);
  CHECK(evidence.sentence_count == 2 && evidence.skipped_count == 2 && !evidence.reduced);
  CHECK(evidence.skipped[0].sentence == 0 && strstr(evidence.skipped[0].message, "window"));
  CHECK(evidence.skipped[1].sentence == 2 && strstr(evidence.skipped[1].message, "reversed"));
  CHECK(evidence.skipped[1].status == RELATA_STATUS_INVALID_INPUT);
  CHECK(evidence_of(predictions, 1).skipped_count == 0);
  relata_predictions_free(predictions);

  OK(relata_engine_score(model, instances, 6, sizes, 2, NULL, &predictions, NULL));
  CHECK(view_of(predictions).statuses[0] && evidence_of(predictions, 0).skipped_count == 0);
  relata_predictions_free(predictions);
}

static void a_bag_with_no_good_sentence_fails_alone(void) {
  const RelataInstance instances[] = {too_long, reversed, founded};
  const size_t sizes[] = {2, 0, 1};
  RelataPredictions* predictions = score_skipping(instances, 3, sizes, 3);
  CHECK(says(relata_predictions_error(predictions, 0), "window"));
  CHECK(evidence_of(predictions, 0).skipped_count == 2);
  CHECK(says(relata_predictions_error(predictions, 1), "empty"));
  OK(view_of(predictions).statuses[2]);
  relata_predictions_free(predictions);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  char path[512], many_words[161] = "";
  snprintf(path, sizeof path, "%s/pytorch/entities", argv[1]);
  model = open_on_cpu(path);
  for (int i = 0; i < 40; i++) strcat(many_words, "ana ");
  founded = instance("Ana founded Acme", "Ana", "Acme");
  left = instance("Ana left Acme", "Ana", "Acme");
  reversed = (RelataInstance){founded.text, {.start = 3, .end = 0}, founded.tail};
  too_long = (RelataInstance){text(many_words), {.start = 4, .end = 159}, {.start = 0, .end = 3}};
  RUN(a_bag_scores_as_if_its_bad_sentences_were_not_there);
  RUN(a_bag_with_no_good_sentence_fails_alone);
  relata_engine_close(model);
}

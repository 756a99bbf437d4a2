// Training through the C ABI. The argument is the fixtures' folder.
#define _XOPEN_SOURCE 700
#include <math.h>
#include <pthread.h>

#include "corpus.h"

static Path encoder;

typedef struct {
  pthread_t thread;
  size_t stop_after, steps, epochs, resumed_after;
} Watcher;

static bool watch(void* context, const RelataProgress* news) {
  Watcher* watcher = context;
  CHECK(pthread_equal(watcher->thread, pthread_self()) && news->size == sizeof *news);
  if (news->kind == RELATA_PROGRESS_KIND_RESUMED) watcher->resumed_after = news->step;
  if (news->kind == RELATA_PROGRESS_KIND_EPOCH) watcher->epochs = news->epoch;
  if (news->kind != RELATA_PROGRESS_KIND_STEP) return true;
  CHECK(news->step == watcher->resumed_after + ++watcher->steps && news->step <= news->steps);
  CHECK(news->loss > 0 && news->count > 0 && isnan(news->validation_auc));
  return news->step != watcher->stop_after;
}

static RelataTrainOptions two_epochs(void) {
  RelataTrainOptions options;
  OK(relata_train_options_init(&options, sizeof options));
  options.encoder = text(encoder.chars);
  options.epochs = 2, options.batch = 8;
  return options;
}

static RelataReport* report;
static RelataError* error;

// Replaces `report` and `error`.
static RelataStatus train(const RelataCorpus* corpus, const char* name,
                          const RelataTrainOptions* options, Watcher* watcher,
                          const RelataCancel* cancel) {
  relata_report_free(report), relata_error_free(error);
  report = NULL, error = NULL;
  const Path out = path_in(scratch, name);
  if (watcher) watcher->thread = pthread_self();
  return relata_train(corpus, out.chars, strlen(out.chars), options, watcher ? watch : NULL,
                      watcher, cancel, &report, &error);
}

static RelataEngineInfo info_of(const char* name) {
  RelataEngine* engine = open_on_cpu(path_in(scratch, name).chars);
  RelataEngineInfo info = {.size = sizeof info};
  OK(relata_engine_info(engine, &info, NULL));
  relata_engine_close(engine);
  return info;
}

static float score_for(const char* name, const char* label) {
  RelataEngine* engine = open_on_cpu(path_in(scratch, name).chars);
  const RelataInstance asked = instance("Ana founded Acme.", "Ana", "Acme");
  RelataPredictions* predictions = score(engine, &asked, 1);
  const RelataPredictionsView view = view_of(predictions);
  float found = NAN;
  for (size_t i = 0; i < view.label_count; i++) {
    if (equals(view.labels[i], label)) found = view.scores[i];
  }
  relata_predictions_free(predictions);
  relata_engine_close(engine);
  return found;
}

static void a_stopped_run_resumes_to_the_same_model(void) {
  RelataCorpus* corpus = corpus_of_fixture("pytorch/bags.jsonl");
  const RelataTrainOptions options = two_epochs();
  Watcher whole = {0}, first = {.stop_after = 2}, second = {0};
  OK(train(corpus, "whole", &options, &whole, NULL));
  CHECK(whole.steps == 6 && whole.epochs == 2);
  CHECK(figure(report, "examples") == 21 && figure(report, "best_epoch") == 2);

  // The callback stops its own run, and leaves the shared flag as it was.
  RelataCancel* cancel = relata_cancel_new();
  CHECK(train(corpus, "parts", &options, &first, cancel) == RELATA_STATUS_CANCELLED);
  CHECK(first.steps == 2 && !report && says(error, "parts.checkpoint, at step 2"));
  CHECK(access(path_in(scratch, "parts").chars, F_OK) != 0);
  OK(train(corpus, "parts", &options, &second, cancel));
  CHECK(second.resumed_after == 2 && second.steps == 4);
  CHECK(score_for("parts", "founded") == score_for("whole", "founded"));

  relata_cancel_raise(cancel);
  CHECK(train(corpus, "never", &options, NULL, cancel) == RELATA_STATUS_CANCELLED);
  relata_cancel_free(cancel);
  relata_corpus_free(corpus);
}

static void rows_in_memory_make_bags_by_their_ids(void) {
  const RelataText founded = text("founded"), none = text("NA");
  RelataRow rows[] = {row("Ana founded Acme.", "Ana", "Acme", &founded),
                      row("She runs Acme.", "She", "Acme", &founded),
                      row("Zoe left Acme.", "Zoe", "Acme", &none)};
  rows[1].head_id = text("Ana");
  RelataCorpus* corpus = corpus_of_rows(rows, 3);
  RelataTrainOptions options = two_epochs();
  options.bags = 1, options.leaves = 3, options.pooling = text("cls");
  options.aggregator = text("tree");
  OK(train(corpus, "bags", &options, NULL, NULL));
  CHECK(figure(report, "examples") == 2 && info_of("bags").tree_leaves == 3);
  relata_corpus_free(corpus);
}

static void a_bad_row_stops_further_training_unless_it_is_skipped(void) {
  const RelataText left = text("left"), none = text("NA");
  RelataRow rows[] = {row("Ana left Acme.", "Ana", "Acme", &left),
                      row("Ana left Acme.", "Ana", "Acme", &left),
                      row("Ana said Acme.", "Ana", "Acme", &none)};
  rows[1].instance.tail.end = 99;
  RelataCorpus* corpus = corpus_of_rows(rows, 3);
  const Path start = path_in(fixtures, "model-v1");
  RelataTrainOptions options = two_epochs();
  options.encoder = text(""), options.from_model = text(start.chars);
  CHECK(train(corpus, "further", &options, NULL, NULL) == RELATA_STATUS_INVALID_INPUT);
  CHECK(says(error, "1 bad row; nothing was trained") && says(error, "row 1: tail"));

  options.skip_bad_rows = 1;
  OK(train(corpus, "further", &options, NULL, NULL));
  CHECK(contents(report).bad_row_count == 1 &&
        starts_with(contents(report).messages[0], "row 1: "));
  CHECK(!isnan(score_for("further", "left")) && !isnan(score_for("further", "works_at")));
  relata_corpus_free(corpus);
}

static void annotated_documents_train_a_joint_model_which_stays_joint(void) {
  RelataCorpus* corpus = corpus_of_documents(false);
  RelataTrainOptions options = two_epochs();
  options.joint = 1;
  OK(train(corpus, "joint", &options, NULL, NULL));
  CHECK(info_of("joint").finds_entities && !isnan(score_for("joint", "founded")));

  const Path start = path_in(scratch, "joint");
  options.joint = 0, options.encoder = text(""), options.from_model = text(start.chars);
  OK(train(corpus, "again", &options, NULL, NULL));
  CHECK(info_of("again").finds_entities);
  relata_corpus_free(corpus);
}

static void wrong_options_are_refused_by_name(void) {
  RelataCorpus* corpus = corpus_of_fixture("pytorch/bags.jsonl");
  RelataTrainOptions wrong[] = {two_epochs(), two_epochs(), two_epochs(),
                                two_epochs(), two_epochs(), two_epochs()};
  wrong[0].from_model = wrong[0].encoder;
  wrong[1].pooling = text("mean");
  wrong[2].joint = wrong[2].bags = 1;
  wrong[3].leaves = 3;
  wrong[4].rate = -1;
  wrong[5].validation = -0.5;
  const char* words[] = {"from_model", "`cls`", "joint", "need `bags`", "rate", "validation"};
  for (size_t i = 0; i < 6; i++) {
    CHECK(train(corpus, "wrong", &wrong[i], NULL, NULL) == RELATA_STATUS_INVALID_ARGUMENT);
    CHECK(says(error, words[i]));
  }
  CHECK(train(corpus, "wrong", NULL, NULL, NULL) == RELATA_STATUS_INVALID_ARGUMENT);
  relata_corpus_free(corpus);

  const RelataTrainOptions options = two_epochs();
  CHECK(train(NULL, "wrong", &options, NULL, NULL) == RELATA_STATUS_INVALID_ARGUMENT);
  corpus = corpus_of_fixture("missing.jsonl");
  CHECK(train(corpus, "wrong", &options, NULL, NULL) == RELATA_STATUS_IO);
  relata_corpus_free(corpus);
  corpus = corpus_of_rows(NULL, 0);
  CHECK(train(corpus, "wrong", &options, NULL, NULL) == RELATA_STATUS_INVALID_INPUT);
  relata_corpus_free(corpus);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  begin(argv[1]);
  encoder = path_in(fixtures, "families/distilbert");
  RUN(a_stopped_run_resumes_to_the_same_model);
  RUN(rows_in_memory_make_bags_by_their_ids);
  RUN(a_bad_row_stops_further_training_unless_it_is_skipped);
  RUN(annotated_documents_train_a_joint_model_which_stays_joint);
  RUN(wrong_options_are_refused_by_name);
  relata_report_free(report), relata_error_free(error);
  end();
}

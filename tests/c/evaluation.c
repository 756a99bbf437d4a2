// Evaluation, and an index's uses of a corpus, through the C ABI. The argument is the fixtures'
// folder.
#define _XOPEN_SOURCE 700
#include "corpus.h"

static RelataEngine* open_fixture(const char* name) {
  return open_on_cpu(path_in(fixtures, name).chars);
}

static RelataEvaluateOptions default_options(void) {
  RelataEvaluateOptions options;
  OK(relata_evaluate_options_init(&options, sizeof options));
  return options;
}

static void it_judges_rows_or_bags_and_writes_a_page(void) {
  RelataEngine* model = open_fixture("model-v1");
  RelataCorpus* corpus = corpus_of_fixture("pytorch/bags.jsonl");
  RelataReport *rows = NULL, *bags = NULL, *none = NULL;
  OK(relata_engine_evaluate(model, NULL, corpus, NULL, NULL, &rows, NULL));
  CHECK(figure(rows, "items") == 21 && figure(rows, "accepted.precision") >= 0);
  CHECK(starts_with(contents(rows).json, "{\"items\":21,") && contents(rows).bad_row_count == 0);

  const Path page = path_in(scratch, "page.html");
  RelataEvaluateOptions options = default_options();
  options.bags = 1, options.page = text(page.chars);
  OK(relata_engine_evaluate(model, NULL, corpus, &options, NULL, &bags, NULL));
  CHECK(figure(bags, "items") == 5 && access(page.chars, F_OK) == 0);

  options.facts = 1;
  CHECK(relata_engine_evaluate(model, NULL, corpus, &options, NULL, &none, NULL) ==
        RELATA_STATUS_INVALID_ARGUMENT);
  RelataCancel* cancel = relata_cancel_new();
  relata_cancel_raise(cancel);
  CHECK(relata_engine_evaluate(model, NULL, corpus, NULL, cancel, &none, NULL) ==
        RELATA_STATUS_CANCELLED);
  relata_cancel_free(cancel);
  relata_report_free(rows), relata_report_free(bags);
  relata_corpus_free(corpus);
  relata_engine_close(model);
}

static void it_judges_facts_from_raw_text_and_counts_what_is_bad(void) {
  RelataEngine* model = open_fixture("model-v2");
  RelataCorpus *good = corpus_of_documents(false), *mixed = corpus_of_documents(true);
  RelataEvaluateOptions options = default_options();
  options.facts = 1;
  RelataReport *of_good = NULL, *of_mixed = NULL;
  OK(relata_engine_evaluate(model, NULL, good, &options, NULL, &of_good, NULL));
  CHECK(figure(of_good, "mentions.micro_f1") == 100 && figure(of_good, "facts.micro_f1") == 100);
  OK(relata_engine_evaluate(model, NULL, mixed, &options, NULL, &of_mixed, NULL));
  const RelataReportView view = contents(of_mixed);
  CHECK(view.bad_row_count == 1 && view.message_count == 1);
  CHECK(starts_with(view.messages[0], "document 1: relation from 0 to 2"));
  relata_report_free(of_good), relata_report_free(of_mixed);
  relata_corpus_free(good), relata_corpus_free(mixed);
  relata_engine_close(model);
}

static bool summary_says(const RelataEngine* engine, const char* name, const char* start) {
  RelataSummary* summary = NULL;
  OK(relata_engine_summary(engine, &summary, NULL));
  RelataSummaryView view = {.size = sizeof view};
  OK(relata_summary_view(summary, &view, NULL));
  bool found = false;
  for (size_t i = 0; i < view.count; i++)
    found |= equals(view.names[i], name) && starts_with(view.values[i], start);
  relata_summary_free(summary);
  return found;
}

static void an_index_learns_one_corpus_and_is_fitted_on_another(void) {
  RelataEngine* index = NULL;
  OK(relata_index_in_memory(NULL, &index, NULL));
  RelataCorpus* documents = corpus_of_documents(false);
  RelataReport *added = NULL, *fitted = NULL;
  CHECK(relata_index_add_corpus(index, documents, 8, NULL, &added, NULL) ==
        RELATA_STATUS_INVALID_ARGUMENT);
  // The listed relation, and its pair the other way round as "NA".
  OK(relata_index_add_corpus(index, documents, 0, NULL, &added, NULL));
  CHECK(figure(added, "added") == 2 && summary_says(index, "labels", "NA, founded"));
  CHECK(summary_says(index, "accepts", "from a score"));

  enum { GOOD = 25, BAD = 30 };
  const RelataText founded = text("founded");
  RelataRow rows[GOOD + BAD];
  for (size_t i = 0; i < GOOD + BAD; i++) {
    rows[i] = row("Last year Zoe founded Nova.", "Zoe", "Nova", &founded);
    rows[i].label_count = i < GOOD;
  }
  RelataCorpus* held_out = corpus_of_rows(rows, GOOD + BAD);
  OK(relata_engine_fit_thresholds(index, held_out, 0, NULL, &fitted, NULL));
  CHECK(figure(fitted, "items") == GOOD && summary_says(index, "accepts", "by fitted"));
  CHECK(contents(fitted).bad_row_count == BAD && contents(fitted).message_count == 20);
  relata_report_free(added), relata_report_free(fitted);
  relata_corpus_free(documents), relata_corpus_free(held_out);
  relata_engine_close(index);
}

static void descriptions_make_a_folder_and_a_file_makes_a_finder(void) {
  const Path checkpoint = path_in(fixtures, "entailment/bert"), out = path_in(scratch, "described");
  const RelataDescription owns = {.relation = text("owns"), .text = text("{head} owns {tail}.")};
  OK(relata_describe(checkpoint.chars, strlen(checkpoint.chars), &owns, 1, out.chars,
                     strlen(out.chars), NULL));
  RelataEngine* engine = open_on_cpu(out.chars);
  CHECK(summary_says(engine, "described", "owns: {head} owns"));

  const Path names = path_in(scratch, "names.txt");
  FILE* file = fopen(names.chars, "w");
  CHECK(file && fputs("ana lee\n", file) >= 0 && fclose(file) == 0);
  RelataFinder* finder = NULL;
  OK(relata_finder_open_names(names.chars, strlen(names.chars), RELATA_NAMES_IGNORE_CASE, &finder,
                              NULL));
  RelataCorpus* corpus = corpus_of_documents(false);
  RelataEvaluateOptions options = default_options();
  options.facts = 1;
  RelataReport* report = NULL;
  OK(relata_engine_evaluate(engine, finder, corpus, &options, NULL, &report, NULL));
  CHECK(figure(report, "mentions.recall") == 50);
  relata_report_free(report);
  relata_corpus_free(corpus);
  relata_finder_free(finder);
  relata_engine_close(engine);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  begin(argv[1]);
  RUN(it_judges_rows_or_bags_and_writes_a_page);
  RUN(it_judges_facts_from_raw_text_and_counts_what_is_bad);
  RUN(an_index_learns_one_corpus_and_is_fitted_on_another);
  RUN(descriptions_make_a_folder_and_a_file_makes_a_finder);
  end();
}

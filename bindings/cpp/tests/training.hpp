// The tests of training and evaluation. They are part of binding.cpp, which then compiles
// relata.hpp once for all.
#pragma once
#include <unistd.h>

#include <relata.hpp>

#include "../../../tests/c/assertions.h"

namespace training {

inline std::filesystem::path fixtures, scratch;

inline relata::TrainOptions two_epochs() {
  relata::TrainOptions options{fixtures / "families/distilbert"};
  options.epochs = 2;
  options.batch = 8;
  return options;
}

inline void a_cancelled_run_resumes_and_its_model_is_measured() {
  const auto corpus = relata::Corpus::from_files({fixtures / "pytorch/bags.jsonl"});
  relata::Cancel cancel;
  relata::TrainOptions options = two_epochs();
  options.seed = 0;
  options.on_progress = [&](const relata::Progress& news) {
    if (news.step == 2) cancel.raise();
  };
  auto status = relata::Status::ok;
  try {
    relata::train(corpus, scratch / "rows", options, &cancel);
  } catch (const relata::Error& error) {
    status = error.status();
  }
  CHECK(status == relata::Status::cancelled);

  std::vector<relata::Progress> heard;
  options.on_progress = [&](const relata::Progress& news) { heard.push_back(news); };
  const relata::Report run = relata::train(corpus, scratch / "rows", options);
  CHECK(heard[0].kind == relata::Progress::Kind::resumed && heard[0].step == 2);
  CHECK(heard.back().epoch == 2 && heard.back().steps == 6 && !heard.back().validation_auc);
  CHECK(run.figures.at("examples") == 21 && run.figures.at("seed") == 0);
  CHECK(relata::Engine(scratch / "rows").evaluate(corpus, {true}).figures.at("items") == 5);
}

inline void a_listeners_exception_ends_the_run() {
  const auto corpus = relata::Corpus::from_files({fixtures / "pytorch/bags.jsonl"});
  relata::TrainOptions options = two_epochs();
  options.on_progress = [](const relata::Progress& news) { throw news.step; };
  size_t thrown = 0;
  try {
    relata::train(corpus, scratch / "never", options);
  } catch (size_t step) {
    thrown = step;
  }
  CHECK(thrown == 1 && !std::filesystem::exists(scratch / "never"));
}

inline void data_in_memory_trains_both_kinds_of_model() {
  const auto rows = relata::Corpus::from_rows({
      {{"Ana founded Acme", {0, 3}, {12, 16}}, {"founded"}},
      {{"She runs Acme", {0, 3}, {9, 13}}, {"founded", "runs"}, "Ana"},
      {{"Zoe left Acme", {0, 3}, {9, 99}}, {"NA"}},
      {{"Zoe left Acme", {0, 3}, {9, 13}}, {"NA"}},
  });
  relata::TrainOptions options = two_epochs();
  options.bags = options.skip_bad_rows = true;
  const relata::Report run = relata::train(rows, scratch / "bags", options);
  CHECK(run.figures.at("examples") == 2 && run.bad_row_count == 1);
  CHECK(run.messages.at(0).rfind("row 2: ", 0) == 0);

  const auto documents = relata::Corpus::from_documents(
      {{"Ana founded Acme", {{{0, 3, "PER"}}, {{12, 16, "ORG"}}}, {{0, 1, "founded"}}}});
  options = two_epochs();
  options.joint = true;
  relata::train(documents, scratch / "joint", options);
  const relata::Report report =
      relata::Engine(scratch / "joint").evaluate(documents, {false, true});
  CHECK(report.figures.at("texts") == 1 && report.figures.count("mentions.recall"));
}

inline void run_all(const std::filesystem::path& folder) {
  fixtures = folder;
  scratch = std::filesystem::temp_directory_path() / ("relata-cpp-" + std::to_string(getpid()));
  CHECK(std::filesystem::create_directory(scratch));
  RUN(a_cancelled_run_resumes_and_its_model_is_measured);
  RUN(a_listeners_exception_ends_the_run);
  RUN(data_in_memory_trains_both_kinds_of_model);
  std::filesystem::remove_all(scratch);
}

}  // namespace training

// relata.hpp, against both engines. The argument is the folder of the fixtures.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <relata.hpp>

#include "../../../tests/c/assertions.h"
#include "training.hpp"

namespace {

using relata::Status;

std::filesystem::path model, described, recognizer;
const relata::Instance kFounded{"Ana founded Acme", {0, 3}, {12, 16}};
const relata::Instance kWorks{"Ana works at Acme", {0, 3, "PER"}, {13, 17, "ORG"}};
const relata::Instance kLeft{"Ana left Acme", {0, 3}, {9, 13}};

template <class Call>
Status status_of(Call call) {
  try {
    call();
    return Status::ok;
  } catch (const relata::Error& error) {
    return error.status();
  }
}

bool same_scores(const relata::Prediction& a, const relata::Prediction& b) {
  return std::equal(a.scores().begin(), a.scores().end(), b.scores().begin(), b.scores().end());
}

void a_model_describes_itself_and_its_results_outlive_it() {
  const relata::Prediction prediction = relata::Engine(model).classify(kFounded);
  CHECK(prediction.score() ==
        *std::max_element(prediction.scores().begin(), prediction.scores().end()));
  CHECK(prediction.negative() == (prediction.relation() == "NA"));

  const relata::Engine engine(model, {relata::Device::cpu, 0, 1 << 20, 8});
  CHECK(same_scores(prediction, engine.classify(kFounded)));
  CHECK(engine.info().has_model && engine.info().vector_width == 12);
  CHECK(engine.labels() == std::vector<std::string>({"NA", "founded", "works_at"}));
  CHECK(engine.score_bags({}).empty());
}

void a_bad_item_throws_only_when_it_is_read() {
  const relata::Engine engine(model);
  const relata::Instance bad{"Ana founded Acme", {0, 3}, {12, 99}};
  const relata::Predictions predictions = engine.score({bad, kFounded});
  CHECK(!predictions[0].ok() && predictions[1].ok() && !predictions[1].error());
  CHECK(status_of([&] { predictions[0].score(); }) == Status::invalid_input);
  CHECK(status_of([&] { engine.encode({bad})[0].vector(); }) == Status::invalid_input);
  CHECK(status_of([&] { engine.classify(bad); }) == Status::invalid_input);

  auto index = relata::Index::in_memory();
  const relata::Writes writes = index.add({{kFounded, "founder"}, {bad, "founder"}});
  CHECK(status_of([&] { writes.throw_if_failed(); }) == Status::invalid_input);
  index.add({{kLeft, "NA"}}).throw_if_failed();
}

void the_rules_for_text_throw_on_bad_input() {
  using Unit = relata::OffsetUnit;
  CHECK(status_of([] { relata::convert_spans("Zoë", {{0, 3}}, Unit::bytes, Unit::utf16); }) ==
        Status::invalid_input);
  CHECK(status_of([] { relata::default_id("\xff"); }) == Status::invalid_input);
  CHECK(status_of([] { relata::TypeRule::parse("founded"); }) == Status::invalid_argument);
  CHECK(status_of([] { relata::Finder::from_name_rows({{" "}}); }) == Status::invalid_input);
}

void a_failed_call_throws() {
  CHECK(status_of([] { relata::Engine("no/such/model"); }) == Status::io);
  CHECK(status_of([] { relata::Index::open_read_only(model); }) == Status::unsupported);
  CHECK(status_of([] { relata::set_threads(1 << 20); }) == Status::invalid_argument);
  const relata::Engine engine(model);
  CHECK(status_of([&] { engine.cosines({relata::Vector{{1, 2}}}); }) == Status::invalid_argument);
  relata::Cancel cancel;
  cancel.raise();
  CHECK(status_of([&] { engine.score({kFounded}, &cancel); }) == Status::cancelled);
}

void the_stages_add_up_to_scoring() {
  const relata::Engine engine(model);
  const relata::Bag bag{kFounded, kWorks, kLeft};
  std::vector<relata::Vector> vectors;
  for (const relata::Encoding& encoding : engine.encode(bag)) vectors.push_back(encoding.vector());
  const relata::Prediction whole = engine.score_bags({bag})[0];
  CHECK(same_scores(whole, engine.fuse({vectors})[0]));
  const std::vector<float> cosines = engine.cosines(vectors);
  const relata::Evidence evidence = whole.evidence();
  CHECK(evidence.merges.size() == 2);
  CHECK(std::abs(cosines[3] + cosines[4] + cosines[5] - evidence.sentences[1].weight) < 1e-5f);
}

void an_index_learns_and_its_reader_catches_up() {
  std::string folder = std::filesystem::temp_directory_path() / "relata-XXXXXX";
  CHECK(mkdtemp(folder.data()));
  const std::string path = folder + "/index";
  {
    relata::IndexOptions options;
    options.negative = "nothing";
    auto writer = relata::Index::open(path, options);
    auto reader = relata::Index::open_read_only(path);
    CHECK(status_of([&] { relata::Index::open(path); }) == Status::busy);
    CHECK(status_of([&] { reader.erase({"one"}); }) == Status::read_only);

    const relata::Writes added = writer.add({{kFounded, "founder", "one", true}, {kLeft, " "}});
    CHECK(added[0].id() == "one" && added[1].status() == Status::invalid_input);
    CHECK(!reader.classify(kFounded).relation() && reader.refresh());
    const relata::Neighbour nearest = reader.classify(kFounded).evidence().neighbours.at(0);
    CHECK(nearest.id == "one" && nearest.label == "founder" && nearest.correction);
    CHECK(reader.index_info().corrections == 1 && !reader.index_info().writable);

    CHECK(writer.relabel({{"one", "nothing"}})[0].ok() && writer.classify(kFounded).negative());
    CHECK(writer.erase({"one"})[0].ok() && writer.erase({"one"})[0].status() == Status::not_found);
  }
  std::filesystem::remove_all(folder);
}

relata::Index taught_index() {
  auto index = relata::Index::in_memory();
  index.add({{kFounded, "founder"}, {{kFounded.text, kFounded.tail, kFounded.head}, "NA"}});
  return index;
}

void a_bad_document_gets_a_notice_and_the_rest_are_read() {
  auto finder = relata::Finder::open_recognizer(recognizer);
  const relata::Index index = taught_index();
  const auto [facts, notices] =
      index.extract({{"Ana \xff"}, {"😀 It rained. Lee founded Acme"}}, {&finder});
  CHECK(notices.size() == 1 && notices[0].document == 0 && !notices[0].sentence);
  CHECK(notices[0].error.status() == Status::invalid_input);
  CHECK(facts.size() == 1 && facts[0].head == "Lee" && facts[0].tail_kind == "ORG");
  CHECK(facts[0].supports.at(0).document == 1 && facts[0].supports[0].sentence.start == 16);

  relata::Cancel cancel;
  cancel.raise();
  CHECK(status_of([&] { index.extract({{"Ana"}}, {}, &cancel); }) == Status::cancelled);
  const relata::Finder moved = std::move(finder);
  CHECK(status_of([&] { index.extract({}, {&finder}); }) == Status::invalid_argument);
}

void a_crowded_sentence_gets_a_notice() {
  std::string text;
  for (int i = 10; i < 50; i++) text += std::to_string(i) + " ";
  relata::Document crowded{text};
  for (size_t start = 0; start < text.size(); start += 3)
    crowded.mentions.push_back({{start, start + 2}});
  const relata::Notice notice = taught_index().extract({crowded}).notices.at(0);
  CHECK(notice.error.status() == Status::limit && notice.sentence.value().end == text.size() - 1);
}

void a_cascade_outlives_its_parts_and_takes_corrections() {
  relata::Index cascade = taught_index().cascade(relata::Engine(model)).with_threshold(1);
  CHECK(cascade.classify(kLeft).engine() == relata::EngineKind::model);
  CHECK(cascade.classify(kLeft).accepted().empty());
  cascade.add({{kLeft, "quit", "fix", true}});
  const relata::Prediction corrected = cascade.classify(kLeft);
  CHECK(corrected.engine() == relata::EngineKind::index && corrected.accepted().at(0) == "quit");
  CHECK(status_of([&] { cascade.cascade(taught_index()); }) == Status::unsupported);
}

void a_precision_needs_fitted_thresholds() {
  relata::Index index = taught_index();
  CHECK(status_of([&] { index.with_precision(0.9f); }) == Status::unsupported);
  const relata::Instance unseen{"Lee founded Nova last year", {0, 3}, {12, 16}};
  std::vector<relata::Example> validation(20, {unseen, "founder"});
  validation.resize(30, {{"Zoe founded Nova last year", {0, 3}, {12, 16}}, "NA"});
  index.fit_thresholds(validation);
  CHECK(index.with_precision(0.5f).classify(unseen).accepted().size() == 1);
  CHECK(index.with_precision(0.99f).classify(unseen).accepted().empty());
}

void descriptions_given_at_run_time_replace_the_folders() {
  const relata::Description founded{"founded", "{head} founded {tail}."};
  const relata::Description owns{"owns", "{head} owns {tail}.", "ORG", "PER", true};
  const relata::Engine own = relata::Engine(described).describing({founded});
  CHECK(own.labels() == std::vector<std::string>({"NA", "founded"}));
  const relata::Prediction prediction = own.classify(kFounded);
  const relata::Engine folder(described);
  CHECK(prediction.scores()[1] == folder.classify(kFounded).scores()[1]);
  CHECK(prediction.evidence().descriptions.size() == 1);
  CHECK(prediction.evidence().descriptions.at("founded") == founded.text);

  const relata::Document document{kWorks.text, {{kWorks.head}, {kWorks.tail}}};
  const auto facts = folder.describing({owns}).with_threshold(1e-9f).extract({document}).facts;
  CHECK(facts.at(0).relation == "owns" && facts[0].description == owns.text);
  const auto both = folder.describing({founded, owns}).with_threshold(1e-9f);
  CHECK(both.with_relations({"owns"}).classify(kWorks).accepted().size() == 1);
  CHECK(status_of([&] { both.with_relations({"own"}); }) == Status::invalid_argument);

  CHECK(status_of([&] { folder.describing({{"owns", "{head} owns."}}); }) == Status::invalid_input);
  CHECK(status_of([&] { relata::Engine(model).describing({founded}); }) == Status::unsupported);
}

void a_logger_may_throw_and_be_removed() {
  int messages = 0;
  relata::set_logger([&](relata::LogLevel level, std::string_view message) {
    messages += level == relata::LogLevel::info && message.find("runs on") != message.npos;
    throw std::runtime_error("from the logger");
  });
  const relata::Engine logged(model);
  relata::set_logger({});
  const relata::Engine unlogged(model);
  CHECK(messages == 1);
}

void threads_share_an_engine_and_get_their_own_errors() {
  auto engine = std::async(std::launch::async, [] { return relata::Engine(model); }).get();
  std::vector<std::future<bool>> callers;
  for (size_t end = 100; end < 132; end++) {
    callers.push_back(std::async(std::launch::async, [&, end] {
      const std::string message =
          engine.score({{kFounded.text, {0, 3}, {12, end}}})[0].error()->what();
      return message.find("12.." + std::to_string(end)) != message.npos;
    }));
  }
  for (auto& caller : callers) CHECK(caller.get());
  std::async(std::launch::async, [&] { const relata::Engine last = std::move(engine); }).get();
  CHECK(status_of([&] { engine.info(); }) == Status::invalid_argument);
}

void both_engines_run_on_a_small_stack() {
  const auto work = [](void*) -> void* {
    CHECK(relata::Engine(model).classify(kFounded).relation());
    auto index = relata::Index::in_memory();
    index.add({{kFounded, "founder"}});
    CHECK(index.classify(kFounded).relation() == "founder");
    return nullptr;
  };
  pthread_attr_t small;
  pthread_t thread;
  CHECK(!pthread_attr_init(&small) && !pthread_attr_setstacksize(&small, 128 << 10));
  CHECK(!pthread_create(&thread, &small, work, nullptr) && !pthread_join(thread, nullptr));
  pthread_attr_destroy(&small);
}

void a_forked_child_gets_an_error() {
  const relata::Engine engine(model);
  engine.classify(kFounded);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(status_of([&] { engine.classify(kFounded); }) == Status::forked ? 0 : 1);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

void a_knowledge_base_marks_facts_as_known_or_new() {
  auto index = relata::Index::in_memory();
  index.add({{kFounded, "founder"}, {{kFounded.text, kFounded.tail, kFounded.head}, "NA"}});
  const auto known =
      relata::KnowledgeBase::from_triples({{"Zoe", "founder", "Orbis"}, {"Lee", "left", "Nova"}});
  const relata::Finder finder = known.finder();
  relata::ExtractOptions options{&finder};
  options.known = &known;
  const auto facts = index.extract({{"Lee founded Nova. Zoe founded Orbis."}}, options).facts;
  CHECK(facts.size() == 2 && !facts[0].known && facts[1].known);
  CHECK(status_of([&] { relata::KnowledgeBase::open("missing.csv", &finder); }) == Status::io);
}

void a_neighbour_has_its_text_only_on_request() {
  auto index = relata::Index::in_memory();
  index.add({{kWorks, "works_at"}});
  CHECK(index.classify(kWorks).evidence().neighbours.at(0).text.empty());
  const auto near = index.with_neighbour_texts().classify(kWorks).evidence().neighbours.at(0);
  CHECK(near.text == kWorks.text && near.head.end == 3 && near.tail.start == 13);
}

// Only with the library of tests/bindings/panicking.rs.
void a_panic_is_thrown_as_an_error() {
  CHECK(status_of([] { relata::Engine{model}; }) == Status::internal);
  CHECK(relata::Index::in_memory().add({{kFounded, "founder"}})[0].ok());
}

}  // namespace

int main(int argc, char** argv) {
  CHECK(argc == 2);
  model = std::filesystem::path(argv[1]) / "pytorch/entities";
  described = std::filesystem::path(argv[1]) / "model-v2-described";
  recognizer = std::filesystem::path(argv[1]) / "../bindings/recognizer";
  if (std::getenv("RELATA_PANICKING")) {
    RUN(a_panic_is_thrown_as_an_error);
    return 0;
  }
  RUN(a_model_describes_itself_and_its_results_outlive_it);
  RUN(a_bad_item_throws_only_when_it_is_read);
  RUN(the_rules_for_text_throw_on_bad_input);
  RUN(a_failed_call_throws);
  RUN(the_stages_add_up_to_scoring);
  RUN(a_forked_child_gets_an_error);
  RUN(an_index_learns_and_its_reader_catches_up);
  RUN(a_bad_document_gets_a_notice_and_the_rest_are_read);
  RUN(a_crowded_sentence_gets_a_notice);
  RUN(a_cascade_outlives_its_parts_and_takes_corrections);
  RUN(a_precision_needs_fitted_thresholds);
  RUN(descriptions_given_at_run_time_replace_the_folders);
  RUN(a_knowledge_base_marks_facts_as_known_or_new);
  RUN(a_neighbour_has_its_text_only_on_request);
  RUN(a_logger_may_throw_and_be_removed);
  RUN(threads_share_an_engine_and_get_their_own_errors);
  RUN(both_engines_run_on_a_small_stack);
  training::run_all(argv[1]);
}

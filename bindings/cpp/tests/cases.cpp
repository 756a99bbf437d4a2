// Runs the shared cases from C++. tests/bindings/README.md describes the arguments and the output.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <relata.hpp>
#include <sstream>
#include <utility>

namespace {

struct Cases {
  std::deque<std::string> strings;  // what the instances borrow
  std::vector<relata::Example> examples;
  std::vector<relata::Bag> bags;
  std::vector<relata::Document> documents;
  std::vector<relata::Name> names;
  std::vector<relata::Instance> named;

  explicit Cases(const char* path) {
    std::ifstream file(path);
    std::string line, verb, last_bag;
    while (std::getline(file, line)) {
      std::replace(line.begin(), line.end(), '~', '\0');
      relata::Instance instance{strings.emplace_back(line.substr(line.rfind('\t') + 1)), {}, {}};
      std::string& name = strings.emplace_back();
      std::istringstream(line) >> verb >> name >> instance.head.start >> instance.head.end >>
          instance.tail.start >> instance.tail.end;
      if (verb == "teach") {
        examples.push_back({instance, name});
      } else if (verb == "ask") {
        if (std::exchange(last_bag, name) != name) bags.emplace_back();
        bags.back().push_back(instance);
      } else if (verb == "bare") {
        documents.push_back({instance.text, {}, true});
      } else {
        add_document(instance, name, verb == "given");
      }
    }
  }

  void add_document(const relata::Instance& row, std::string_view head_id, bool given) {
    relata::Document& document = documents.emplace_back(relata::Document{row.text});
    if (!given) named.push_back(row);
    const relata::Mention pair[] = {{{row.head.start, row.head.end, "PER"}, head_id},
                                    {{row.tail.start, row.tail.end, "ORG"}}};
    for (const auto& [entity, id] : pair) {
      if (given) {
        document.mentions.push_back({entity, id});
      } else {
        names.push_back(
            {row.text.substr(entity.start, entity.end - entity.start), id, entity.kind});
      }
    }
  }
};

unsigned bits(float value) {
  uint32_t raw;
  std::memcpy(&raw, &value, sizeof raw);
  return raw;
}

void print(const relata::Prediction& prediction) {
  for (const auto& [sentence, error] : prediction.skipped())
    std::printf("skipped %zu %u\n", sentence, static_cast<unsigned>(error.status()));
  if (!prediction.ok()) {
    std::printf("error %u\n", static_cast<unsigned>(prediction.status()));
    return;
  }
  std::printf("%s e:%u", std::string(prediction.relation().value_or("-")).c_str(),
              static_cast<unsigned>(prediction.engine()));
  for (float score : prediction.scores()) std::printf(" %x", bits(score));
  for (auto relation : prediction.accepted()) std::printf(" a:%s", std::string(relation).c_str());
  const relata::Evidence evidence = prediction.evidence();
  for (const auto& s : evidence.sentences)
    std::printf(" s:%x:%x:%d:%d:%d", bits(s.score), bits(s.weight), s.depth, s.duplicate_of,
                s.truncated);
  for (const auto& m : evidence.merges) std::printf(" m:%u:%u", m.heavy, m.light);
  for (const auto& n : evidence.neighbours)
    std::printf(" n:%s:%s:%zu:%zu:%x", n.id.c_str(), n.label.c_str(), n.examples, n.sentence,
                bits(n.similarity));
  std::printf(" %d %d\n", evidence.reduced, evidence.truncated);
}

void print(const relata::Extraction& found) {
  for (const relata::Fact& f : found.facts) {
    std::printf("%s/%s %s %s/%s %x e:%u", f.head.c_str(), f.head_kind.c_str(), f.relation.c_str(),
                f.tail.c_str(), f.tail_kind.c_str(), bits(f.score),
                static_cast<unsigned>(f.engine));
    for (const relata::Support& s : f.supports)
      std::printf(" %zu:%zu-%zu:%zu-%zu:%zu-%zu:%x:%d%d%d", s.document, s.sentence.start,
                  s.sentence.end, s.head.start, s.head.end, s.tail.start, s.tail.end, bits(s.score),
                  s.limited, s.truncated, s.reduced);
    std::printf("\n");
  }
  for (const relata::Notice& notice : found.notices)
    std::printf("notice %zu %u\n", notice.document, static_cast<unsigned>(notice.error.status()));
}

void print_extractions(const relata::Engine& model, const Cases& cases) {
  auto index = relata::Index::in_memory();
  index.add(cases.examples);
  const auto lenient = index.cascade(model, 0.75f).with_threshold(0.25f);
  const auto finder = relata::Finder::from_names(cases.names, relata::LetterCase::ignore);
  std::vector<relata::NameRow> rows;
  for (const auto& [name, id, kind] : cases.names)
    rows.push_back({"unseen", id.empty() ? name : id, kind, {name}});
  const auto row_finder = relata::Finder::from_name_rows(rows, relata::LetterCase::ignore);
  relata::ExtractOptions merged{&row_finder}, unsplit{&finder};
  merged.merge = unsplit.unsplit = true;
  unsplit.type_rules = {relata::TypeRule::parse("works_at=PER,ORG")};
  print(lenient.extract(cases.documents, {&finder}));
  print(lenient.extract(cases.documents, merged));
  print(lenient.extract(cases.documents, unsplit));
  print(lenient.extract(cases.documents));
}

void print_head(const relata::Instance& row) {
  using Unit = relata::OffsetUnit;
  const RelataSpan bytes{row.head.start, row.head.end};
  const auto id = relata::default_id(row.text.substr(bytes.start, bytes.end - bytes.start));
  const auto [start, end] =
      relata::convert_spans(row.text, {bytes}, Unit::bytes, Unit::code_points)[0];
  std::printf("%s %zu-%zu\n", id.c_str(), start, end);
}

void print_time(const relata::Engine& engine, const relata::Instance& instance, size_t size) {
  using Clock = std::chrono::steady_clock;
  const std::vector<relata::Instance> batch(size, instance);
  auto best = Clock::duration::max();
  for (int round = 0; round < 200; round++) {
    const auto start = Clock::now();
    for (size_t done = 0; done < 256; done += size) {
      for (const relata::Prediction& prediction : engine.score(batch)) prediction.evidence();
    }
    best = std::min(best, Clock::now() - start);
  }
  std::printf("%.2f\n", std::chrono::duration<double, std::micro>(best).count() / 256);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string_view mode = argv[1];
  const Cases cases(argv[2]);
  if (mode == "teach") {
    auto index = relata::Index::open(argv[3]);
    index.add(cases.examples);
    index.snapshot(argv[3] + std::string(".snapshot"));
    return 0;
  }
  if (mode == "text") {
    for (const relata::Instance& row : cases.named) print_head(row);
    return 0;
  }
  relata::OpenOptions options{relata::Device::cpu};
  options.paper_scores = mode == "paper";
  const relata::Engine engine(argv[3], options);
  if (mode == "ask" || mode == "paper") {
    for (const relata::Prediction& prediction : engine.score_bags(cases.bags)) print(prediction);
    for (const auto& prediction : engine.score_bags_skipping_bad(cases.bags)) print(prediction);
  } else if (mode == "extract") {
    print_extractions(engine, cases);
  } else {
    relata::set_threads(1);
    for (size_t size : {1, 256}) print_time(engine, cases.bags[0][0], size);
  }
}

// Runs the shared cases from C++. tests/bindings/README.md describes the arguments and the output.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <relata.hpp>
#include <sstream>

namespace {

struct Cases {
  std::deque<std::string> strings;  // what the instances borrow
  std::vector<relata::Example> examples;
  std::vector<relata::Bag> bags;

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
        continue;
      }
      if (std::exchange(last_bag, name) != name) bags.emplace_back();
      bags.back().push_back(instance);
    }
  }
};

unsigned bits(float value) {
  uint32_t raw;
  std::memcpy(&raw, &value, sizeof raw);
  return raw;
}

void print(const relata::Prediction& prediction) {
  if (!prediction.ok()) {
    std::printf("error %u\n", static_cast<unsigned>(prediction.status()));
    return;
  }
  std::printf("%s", std::string(prediction.relation().value_or("-")).c_str());
  for (float score : prediction.scores()) std::printf(" %x", bits(score));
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
    relata::Index::open(argv[3]).add(cases.examples);
    return 0;
  }
  const relata::Engine engine(argv[3], {relata::Device::cpu});
  if (mode == "ask") {
    for (const relata::Prediction& prediction : engine.score_bags(cases.bags)) print(prediction);
  } else {
    relata::set_threads(1);
    for (size_t size : {1, 256}) print_time(engine, cases.bags[0][0], size);
  }
}

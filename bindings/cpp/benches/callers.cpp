// Compares many threads that send single sentences with one thread that sends batches.
// The argument is a model folder.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <relata.hpp>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr size_t kCallers = 32, kSentences = 16 * kCallers, kRounds = 5;

// Distinct sentences of 12 to 36 words.
std::vector<std::string> write_texts() {
  std::vector<std::string> texts;
  for (size_t i = 0; i < kSentences; i++) {
    std::string text = "Ana founded Acme in " + std::to_string(1500 + i) + " with a friend";
    for (size_t clause = 0; clause <= i % 7; clause++) text += " and then moved house";
    texts.push_back(text);
  }
  return texts;
}

void send_batches(const relata::Engine& engine, const std::vector<relata::Instance>& instances) {
  for (auto first = instances.begin(); first != instances.end(); first += kCallers)
    engine.score(std::vector(first, first + kCallers));
}

void send_singly(const relata::Engine& engine, const std::vector<relata::Instance>& instances) {
  std::vector<std::thread> callers;
  for (size_t caller = 0; caller < kCallers; caller++) {
    callers.emplace_back([&, caller] {
      for (size_t i = caller; i < instances.size(); i += kCallers) engine.classify(instances[i]);
    });
  }
  for (std::thread& caller : callers) caller.join();
}

template <class Work>
double sentences_a_second(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return kSentences / taken.count();
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: callers MODEL\n", stderr);
    return 2;
  }
  const relata::Engine engine(argv[1]);
  const std::vector<std::string> texts = write_texts();
  std::vector<relata::Instance> instances;
  for (const std::string& text : texts) instances.push_back({text, {0, 3}, {12, 16}});

  // The two alternate, so that a change in the machine's load falls on both.
  std::vector<double> batched, single;
  for (size_t round = 0; round < kRounds; round++) {
    batched.push_back(sentences_a_second([&] { send_batches(engine, instances); }));
    single.push_back(sentences_a_second([&] { send_singly(engine, instances); }));
  }
  std::printf("1 thread, batches of %zu: %.0f sentences/s\n", kCallers, median(batched));
  std::printf("%zu threads, single sentences: %.0f sentences/s (%.0f%%)\n", kCallers,
              median(single), 100 * median(single) / median(batched));
}

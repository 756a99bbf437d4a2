// A search indexer whose workers share one engine. It prints a posting list for each fact, so that
// a query such as "founded:Acme" finds documents.
//
//   python3 examples/to_tsv.py corpus.jsonl | search_indexer MODEL_OR_INDEX
//
// Each line is a document: a name, the start and end bytes of the head and of the tail, and the
// text, separated by tabs.
#include <atomic>
#include <future>
#include <iostream>
#include <map>
#include <relata.hpp>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr int kWorkers = 8;

struct Document {
  std::string text;
  relata::Entity head, tail;
};

using Postings = std::map<std::string, std::set<size_t>>;

std::vector<Document> read_documents(std::istream& input) {
  std::vector<Document> documents;
  for (std::string line, name; std::getline(input, line);) {
    Document& next = documents.emplace_back();
    std::istringstream fields(line);
    std::getline(fields, name, '\t');
    fields >> next.head.start >> next.head.end >> next.tail.start >> next.tail.end;
    if (!std::getline(fields.ignore(), next.text))
      throw std::runtime_error("expected a name, four offsets and a text");
  }
  return documents;
}

// A worker sends one sentence at a time. The engine merges the workers' calls into batches.
Postings index_documents(const relata::Engine& engine, const std::vector<Document>& documents,
                         std::atomic<size_t>& next) {
  Postings postings;
  for (size_t number; (number = next++) < documents.size();) {
    const auto& [text, head, tail] = documents[number];
    const relata::Prediction prediction = engine.score({{text, head, tail}})[0];
    if (const auto error = prediction.error()) {
      std::cerr << "document " + std::to_string(number) + ": " + error->what() + "\n";
    } else if (prediction.relation() && !prediction.negative()) {
      const std::string object = text.substr(tail.start, tail.end - tail.start);
      postings[std::string(*prediction.relation()) + ":" + object].insert(number);
    }
  }
  return postings;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: search_indexer MODEL_OR_INDEX < DOCUMENTS.tsv");
  const relata::Engine engine(argv[1]);
  const std::vector<Document> documents = read_documents(std::cin);

  std::atomic<size_t> next = 0;
  std::vector<std::future<Postings>> workers;
  for (int i = 0; i < kWorkers; i++) {
    workers.push_back(
        std::async(std::launch::async, [&] { return index_documents(engine, documents, next); }));
  }
  Postings postings;
  for (auto& worker : workers) {
    for (auto& [term, numbers] : worker.get()) postings[term].merge(numbers);
  }

  for (const auto& [term, numbers] : postings) {
    std::cout << term;
    for (size_t number : numbers) std::cout << '\t' << number;
    std::cout << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << "search_indexer: " << error.what() << '\n';
  return 1;
}

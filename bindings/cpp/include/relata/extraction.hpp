// From documents to facts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "finder.hpp"
#include "knowledge.hpp"
#include "results.hpp"

namespace relata {

struct ExtractOptions {
  /// Finds the entities of the documents that bring none.
  const Finder* finder = nullptr;
  /// Gather an entity pair's sentences from all documents, and give each fact once.
  bool merge = false;
  /// Take each document as one sentence.
  bool unsplit = false;
  /// They replace what training saw, for the relations that they name.
  std::vector<TypeRule> type_rules = {};
  /// Marks each fact as known or new.
  const KnowledgeBase* known = nullptr;
};

using ByteRange = RelataSpan;
using Support = RelataSupport;

/// A relation between two entities, which it names by their ids. See RelataFact.
struct Fact {
  std::string head;
  std::string head_kind;
  std::string relation;
  std::string tail;
  std::string tail_kind;
  float score;
  EngineKind engine;
  /// The sentences that state it, the strongest first.
  std::vector<Support> supports;
  /// The description that fired. Empty unless the engine is a described one.
  std::string description = {};
  /// Whether the options' knowledge base has it.
  bool known = false;
};

/// A document or a sentence that was passed over, whole or in part.
struct Notice {
  /// The document's position in the call.
  size_t document;
  /// Empty if the whole document was refused.
  std::optional<ByteRange> sentence;
  Error error;
};

/// What one call found. It owns its data.
struct Extraction {
  std::vector<Fact> facts;
  std::vector<Notice> notices;
};

namespace detail {

inline Extraction from_c(const RelataFactsView& view) {
  const auto copy = [](RelataText text) { return std::string(from_c(text)); };
  Extraction found;
  for (size_t i = 0; i < view.count; i++) {
    const RelataFact& fact = view.facts[i];
    const Support* first = view.supports + fact.first_support;
    found.facts.push_back({copy(fact.head), copy(fact.head_kind), copy(fact.relation),
                           copy(fact.tail), copy(fact.tail_kind), fact.score,
                           static_cast<EngineKind>(fact.engine),
                           std::vector(first, first + fact.support_count),
                           copy(view.descriptions[i]), view.known[i]});
  }
  for (const RelataNotice& notice : Span(view.notices, view.notice_count)) {
    const bool whole = notice.sentence.start == notice.sentence.end;
    found.notices.push_back({notice.document, whole ? std::nullopt : std::optional(notice.sentence),
                             Error(static_cast<Status>(notice.status), notice.message)});
  }
  return found;
}

inline Extraction extract(const RelataEngine* engine, const std::vector<Document>& documents,
                          const ExtractOptions& options, const Cancel* cancel) {
  const RelataFinder* finder = optional_handle(options.finder);
  const auto rules = to_c(options.type_rules);
  RelataExtractOptions raw_options;
  relata_extract_options_init(&raw_options, sizeof raw_options);
  raw_options.merge = options.merge;
  raw_options.unsplit = options.unsplit;
  raw_options.type_rules = rules.data();
  raw_options.type_rule_count = rules.size();
  raw_options.known = optional_handle(options.known);

  // Sized once, because `raw` points into it.
  std::vector<std::vector<RelataMention>> mentions(documents.size());
  std::vector<RelataDocument> raw(documents.size());
  for (size_t i = 0; i < documents.size(); i++) {
    mentions[i] = to_c(documents[i].mentions);
    // Only a pointer that is not null says "no entities".
    if (documents[i].searched) mentions[i].reserve(1);
    raw[i] = {to_c(documents[i].text), mentions[i].data(), mentions[i].size()};
  }

  const UniquePtr<RelataFacts, relata_facts_free> facts(make<RelataFacts>(
      relata_engine_extract, engine, finder, raw.data(), raw.size(), &raw_options, to_c(cancel)));
  return from_c(fill<RelataFactsView>(relata_facts_view, facts.get()));
}

}  // namespace detail
}  // namespace relata

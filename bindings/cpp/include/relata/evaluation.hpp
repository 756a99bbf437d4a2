// Measuring an engine on labelled data.
#pragma once

#include <filesystem>

#include "corpus.hpp"
#include "finder.hpp"

namespace relata {

/// The options of `relata eval`.
struct EvaluateOptions {
  /// Score all rows about one entity pair together.
  bool bags = false;
  /// Judge extraction from whole annotated texts: its mentions and its facts.
  bool facts = false;
  /// With `facts`, it finds the entities of the raw text.
  const Finder* finder = nullptr;
  /// Where to write an HTML page of the results; empty for none.
  std::filesystem::path page = {};
};

namespace detail {

inline Report evaluate(const RelataEngine* engine, const Corpus& corpus,
                       const EvaluateOptions& options, const Cancel* cancel) {
  RelataEvaluateOptions raw;
  relata_evaluate_options_init(&raw, sizeof raw);
  raw.bags = options.bags;
  raw.facts = options.facts;
  raw.page = to_c(std::string_view(options.page.native()));
  return take_report(make<RelataReport>(relata_engine_evaluate, engine,
                                        optional_handle(options.finder), corpus.native_handle(),
                                        &raw, to_c(cancel)));
}

}  // namespace detail
}  // namespace relata

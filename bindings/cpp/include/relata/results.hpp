// What calls give. Reading the answer of a failed item throws its Error. Views and spans live as
// long as the item or its batch does.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "batch.hpp"
#include "input.hpp"

namespace relata {
namespace detail {

using Predicted = Result<RelataPredictions, RelataPredictionsView, relata_predictions_view,
                         relata_predictions_error, relata_predictions_free>;
using Encoded = Result<RelataVectors, RelataVectorsView, relata_vectors_view, relata_vectors_error,
                       relata_vectors_free>;
using Written = Result<RelataWrites, RelataWritesView, relata_writes_view, relata_writes_error,
                       relata_writes_free>;

}  // namespace detail

/// Which engine gave an answer.
enum class EngineKind : uint32_t {
  index = RELATA_ENGINE_KIND_INDEX,
  model = RELATA_ENGINE_KIND_MODEL,
};

using Sentence = RelataSentence;
using Merge = RelataMerge;

/// A stored example that resembles a sentence. See RelataNeighbour.
struct Neighbour {
  std::string id;
  std::string label;
  size_t examples;
  size_t sentence;
  float similarity;
  bool correction;
  /// The example's text, and its entities' bytes in it. The text is empty unless the engine is from
  /// `with_neighbour_texts`.
  std::string text = {};
  RelataSpan head = {};
  RelataSpan tail = {};
};

/// How one prediction came about. It owns its data. See RelataEvidence.
struct Evidence {
  std::vector<Sentence> sentences;
  std::vector<Merge> merges;
  std::vector<Neighbour> neighbours;
  bool reduced;
  bool truncated;
  /// By label, the description that gave it its score. Empty unless the engine is a described one.
  std::map<std::string, std::string> descriptions = {};
};

/// A bad sentence that was taken out of its bag.
struct Skipped {
  /// Its position in the bag, as the caller gave it.
  size_t sentence;
  Error error;
};

/// The answer for one instance or bag.
class Prediction : public Item<detail::Predicted> {
 public:
  using Item::Item;

  /// The best label, the negative one included. Empty if an index holds nothing similar.
  std::optional<std::string_view> relation() const {
    return best() < 0 ? std::nullopt : std::optional(label(best()));
  }

  /// The best label's score, from 0 to 1; 0 if there is none.
  float score() const { return best() < 0 ? 0 : scores()[best()]; }

  /// Whether the best label is the one that means "no relation".
  bool negative() const { return best() >= 0 && best() == answered().view.negative; }

  /// Every label's score.
  Span<float> scores() const {
    const auto& view = answered().view;
    return {view.scores + position() * view.label_count, view.label_count};
  }

  /// The label at a position of `scores`.
  std::string_view label(size_t column) const {
    if (column >= scores().size()) throw std::out_of_range("relata: no such label");
    return detail::from_c(answered().view.labels[column]);
  }

  /// The relations that reach their thresholds, in the order of `scores`. Never the negative label.
  std::vector<std::string_view> accepted() const {
    const auto& view = answered().view;
    const bool* row = view.accepted + position() * view.label_count;
    std::vector<std::string_view> relations;
    for (size_t column = 0; column < view.label_count; column++) {
      if (row[column]) relations.push_back(label(column));
    }
    return relations;
  }

  EngineKind engine() const { return static_cast<EngineKind>(answered().view.engines[position()]); }

  Evidence evidence() const {
    const auto raw = detail::fill<RelataEvidence>(relata_predictions_evidence,
                                                  answered().handle.get(), position());
    Evidence evidence{{raw.sentences, raw.sentences + raw.sentence_count},
                      {raw.merges, raw.merges + raw.merge_count},
                      {},
                      raw.reduced != 0,
                      raw.truncated != 0};
    evidence.neighbours.reserve(raw.neighbour_count);
    for (const RelataNeighbour& near : Span(raw.neighbours, raw.neighbour_count)) {
      evidence.neighbours.push_back({std::string(detail::from_c(near.id)),
                                     std::string(label(near.label)), near.examples, near.sentence,
                                     near.similarity, near.correction});
    }
    for (size_t i = 0; i < raw.neighbour_instance_count; i++) {
      const auto& [text, head, tail] = raw.neighbour_instances[i];
      evidence.neighbours[i].text = detail::from_c(text);
      evidence.neighbours[i].head = {head.start, head.end};
      evidence.neighbours[i].tail = {tail.start, tail.end};
    }
    for (size_t column = 0; column < raw.description_count; column++) {
      const std::string_view description = detail::from_c(raw.descriptions[column]);
      if (!description.empty()) evidence.descriptions.emplace(label(column), description);
    }
    return evidence;
  }

  /// What `score_bags_skipping_bad` took out of the bag, even if the bag then failed. The evidence
  /// counts the bag's sentences without these.
  std::vector<Skipped> skipped() const {
    const auto raw = detail::fill<RelataEvidence>(relata_predictions_evidence,
                                                  result().handle.get(), position());
    std::vector<Skipped> all;
    for (const RelataSkipped& one : Span(raw.skipped, raw.skipped_count))
      all.push_back({one.sentence, Error(static_cast<Status>(one.status), one.message)});
    return all;
  }

 private:
  int32_t best() const { return answered().view.best[position()]; }
};

/// A sentence vector, which may be stored and fused later.
struct Vector {
  std::vector<float> values;
  /// A hash of the sentence's tokens. With it, fusing scores exactly as the sentences do.
  std::optional<uint64_t> key = {};
};

/// The outcome of encoding one instance.
class Encoding : public Item<detail::Encoded> {
 public:
  using Item::Item;

  Vector vector() const {
    const auto& view = answered().view;
    const float* row = view.values + position() * view.width;
    return {{row, row + view.width}, view.keys[position()]};
  }

  /// Whether the text was cut to fit the model's window.
  bool truncated() const { return answered().view.truncated[position()]; }
};

/// The outcome of adding, relabelling or deleting one example.
class Write : public Item<detail::Written> {
 public:
  using Item::Item;

  std::string id() const { return std::string(detail::from_c(answered().view.ids[position()])); }
};

using Predictions = Batch<Prediction>;
using Encodings = Batch<Encoding>;
using Writes = Batch<Write>;

}  // namespace relata

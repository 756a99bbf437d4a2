// A model, an index or a cascade, open for scoring and extraction.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "device.hpp"
#include "evaluation.hpp"
#include "extraction.hpp"
#include "results.hpp"

namespace relata {

/// Facts that do not change while an engine is open. See RelataEngineInfo.
struct EngineInfo {
  Device device;
  uint32_t gpu;
  std::string device_reason;
  size_t vector_width;
  size_t tree_leaves;
  bool has_model;
  bool has_index;
};

/// Share one among threads: their calls to a model are merged into batches. It must outlive them.
class Engine {
 public:
  /// Opens a model folder, or an index file for reading.
  explicit Engine(const std::filesystem::path& path, const OpenOptions& options = {}) {
    const RelataOpenOptions raw = detail::to_c(options);
    handle_.reset(
        detail::make<RelataEngine>(relata_engine_open, path.c_str(), path.native().size(), &raw));
  }

  EngineInfo info() const {
    const auto raw = detail::fill<RelataEngineInfo>(relata_engine_info, native_handle());
    return {static_cast<Device>(raw.device),
            raw.gpu,
            std::string(detail::from_c(raw.device_reason)),
            raw.vector_width,
            raw.tree_leaves,
            raw.has_model != 0,
            raw.has_index != 0};
  }

  /// The labels that it knows now.
  std::vector<std::string> labels() const {
    const Predictions none = score({});
    std::vector<std::string> names;
    for (RelataText label : Span(none.view().labels, none.view().label_count))
      names.emplace_back(detail::from_c(label));
    return names;
  }

  /// Scores one instance, and throws if it is bad.
  Prediction classify(const Instance& instance, const Cancel* cancel = nullptr) const {
    Prediction prediction = score({instance}, cancel)[0];
    if (!prediction.ok()) throw *prediction.error();
    return prediction;
  }

  /// Scores each instance alone.
  Predictions score(const std::vector<Instance>& instances, const Cancel* cancel = nullptr) const {
    return call_score(relata_engine_score, detail::to_c(instances), {}, cancel);
  }

  /// Gives one prediction for each bag. One bad sentence fails its bag.
  Predictions score_bags(const std::vector<Bag>& bags, const Cancel* cancel = nullptr) const {
    return score_bags_with(relata_engine_score, bags, cancel);
  }

  /// As `score_bags`, but a bad sentence is skipped, and the rest of its bag is scored.
  /// `Prediction::skipped` says which and why.
  Predictions score_bags_skipping_bad(const std::vector<Bag>& bags,
                                      const Cancel* cancel = nullptr) const {
    return score_bags_with(relata_engine_score_skipping_bad, bags, cancel);
  }

  /// Finds the facts in texts of any length. A bad document gets a notice, and the rest are read.
  Extraction extract(const std::vector<Document>& documents, const ExtractOptions& options = {},
                     const Cancel* cancel = nullptr) const {
    return detail::extract(native_handle(), documents, options, cancel);
  }

  /// Measures it on labelled data. The figures leave out bad rows, and the report counts them.
  Report evaluate(const Corpus& corpus, const EvaluateOptions& options = {},
                  const Cancel* cancel = nullptr) const {
    return detail::evaluate(native_handle(), corpus, options, cancel);
  }

  /// Another handle to this engine, which accepts every relation that scores at least `threshold`.
  Engine with_threshold(float threshold) const {
    return Engine(
        detail::make<RelataEngine>(relata_engine_with_threshold, native_handle(), threshold));
  }

  /// Another handle to this engine, which accepts each relation from the score at which it reached
  /// `precision` on validation data. It needs fitted thresholds.
  Engine with_precision(float precision) const {
    return Engine(
        detail::make<RelataEngine>(relata_engine_with_precision, native_handle(), precision));
  }

  /// Another handle to this engine, which accepts only these relations.
  Engine with_relations(const std::vector<std::string>& relations) const {
    const auto raw = detail::to_c(relations);
    return Engine(detail::make<RelataEngine>(relata_engine_with_relations, native_handle(),
                                             raw.data(), raw.size()));
  }

  /// Another handle to this engine, whose evidence has each neighbour's text. Scoring with it reads
  /// the index's file.
  Engine with_neighbour_texts() const {
    return Engine(detail::make<RelataEngine>(relata_engine_with_neighbour_texts, native_handle()));
  }

  /// For a folder from `relata describe`: another engine, which shares this one's encoder and
  /// judges these relations in place of the folder's.
  Engine describing(const std::vector<Description>& descriptions) const {
    const auto raw = detail::to_c(descriptions);
    return Engine(detail::make<RelataEngine>(relata_engine_describe, native_handle(), raw.data(),
                                             raw.size()));
  }

  /// A model's vector for each instance.
  Encodings encode(const std::vector<Instance>& instances, const Cancel* cancel = nullptr) const {
    const auto raw = detail::to_c(instances);
    return Encodings(detail::Encoded::adopt(detail::make<RelataVectors>(
        relata_engine_encode, native_handle(), raw.data(), raw.size(), detail::to_c(cancel))));
  }

  /// The cosine of vectors `i` and `j`, at `i * vectors.size() + j`.
  std::vector<float> cosines(const std::vector<Vector>& vectors,
                             const Cancel* cancel = nullptr) const {
    FlatVectors flat{info().vector_width};
    flat.append(vectors);
    std::vector<float> matrix(flat.count * flat.count);
    detail::call(relata_engine_cosines, native_handle(), flat.values.data(), flat.count,
                 detail::to_c(cancel), matrix.data());
    return matrix;
  }

  /// Fuses and scores each bag of vectors. Keys count only if every vector has one.
  Predictions fuse(const std::vector<std::vector<Vector>>& bags,
                   const Cancel* cancel = nullptr) const {
    FlatVectors flat{info().vector_width};
    std::vector<size_t> sizes;
    for (const auto& bag : bags) {
      sizes.push_back(bag.size());
      flat.append(bag);
    }
    const uint64_t* keys = flat.keys.size() == flat.count ? flat.keys.data() : nullptr;
    return Predictions(detail::Predicted::adopt(detail::make<RelataPredictions>(
        relata_engine_fuse, native_handle(), flat.values.data(), keys, flat.count, sizes.data(),
        sizes.size(), detail::to_c(cancel))));
  }

  RelataEngine* native_handle() const noexcept { return handle_.get(); }

 protected:
  explicit Engine(RelataEngine* owned) noexcept : handle_(owned) {}

 private:
  /// Vectors end to end. The library takes their width on trust, so it is checked here.
  struct FlatVectors {
    size_t width;
    size_t count = 0;
    std::vector<float> values = {};
    std::vector<uint64_t> keys = {};

    void append(const std::vector<Vector>& vectors) {
      for (const Vector& vector : vectors) {
        // An index has no width, and refuses the call itself.
        if (width != 0 && vector.values.size() != width)
          throw Error(Status::invalid_argument, "a vector's width is not the model's");
        values.insert(values.end(), vector.values.begin(), vector.values.end());
        if (vector.key) keys.push_back(*vector.key);
      }
      count += vectors.size();
    }
  };

  using ScoreFunction = decltype(&relata_engine_score);

  Predictions score_bags_with(ScoreFunction function, const std::vector<Bag>& bags,
                              const Cancel* cancel) const {
    std::vector<RelataInstance> instances;
    std::vector<size_t> sizes;
    for (const Bag& bag : bags) {
      sizes.push_back(bag.size());
      for (const Instance& instance : bag) instances.push_back(detail::to_c(instance));
    }
    return call_score(function, instances, sizes, cancel);
  }

  Predictions call_score(ScoreFunction function, const std::vector<RelataInstance>& instances,
                         const std::vector<size_t>& sizes, const Cancel* cancel) const {
    return Predictions(detail::Predicted::adopt(detail::make<RelataPredictions>(
        function, native_handle(), instances.data(), instances.size(),
        sizes.empty() ? nullptr : sizes.data(), sizes.size(), detail::to_c(cancel))));
  }

  detail::UniquePtr<RelataEngine, relata_engine_close> handle_;
};

}  // namespace relata

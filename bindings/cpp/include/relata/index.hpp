// The engine that learns by storing examples.
#pragma once

#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "engine.hpp"

namespace relata {

/// What an index compares: relata's own features, or only the paper's.
enum class Features : uint32_t { rich = RELATA_FEATURES_RICH, paper = RELATA_FEATURES_PAPER };

/// The settings of a new index. See RelataIndexOptions; 0 or empty means the default.
struct IndexOptions {
  Features features = Features::rich;
  uint32_t hashes = 0;
  uint32_t bands = 0;
  uint32_t neighbours = 0;
  std::string_view negative = {};
};

/// What an index holds now. See RelataIndexInfo.
struct IndexInfo {
  size_t examples;
  size_t distinct;
  size_t corrections;
  bool writable;
};

/// A stored example's id, and the label that it should have.
struct Relabelling {
  std::string_view id;
  std::string_view label;
};

/// Each write is one transaction, which counts in every query once it returns. Threads may query
/// and write at the same time.
class Index : public Engine {
 public:
  /// Opens a file as its one writer, and creates it with `options` if it is missing.
  static Index open(const std::filesystem::path& path, const IndexOptions& options = {}) {
    const RelataIndexOptions raw = to_c(options);
    return Index(
        detail::make<RelataEngine>(relata_index_open, path.c_str(), path.native().size(), &raw));
  }

  /// Opens a file beside its writer, if it has one.
  static Index open_read_only(const std::filesystem::path& path) {
    Engine engine(path);
    if (!engine.info().has_index) throw Error(Status::unsupported, "a model is not an index");
    return Index(std::move(engine));
  }

  static Index in_memory(const IndexOptions& options = {}) {
    const RelataIndexOptions raw = to_c(options);
    return Index(detail::make<RelataEngine>(relata_index_in_memory, &raw));
  }

  /// Both engines as one: this index answers where its best score is at least `sure`, or 0.95 if
  /// that is 0, and `model` answers the rest. It shares them, and may outlive both objects.
  Index cascade(const Engine& model, float sure = 0) const {
    return Index(detail::make<RelataEngine>(relata_engine_cascade, native_handle(),
                                            model.native_handle(), sure));
  }

  Index with_threshold(float threshold) const { return Index(Engine::with_threshold(threshold)); }
  Index with_precision(float precision) const { return Index(Engine::with_precision(precision)); }
  Index with_neighbour_texts() const { return Index(Engine::with_neighbour_texts()); }
  Index with_relations(const std::vector<std::string>& relations) const {
    return Index(Engine::with_relations(relations));
  }

  /// Fits and stores thresholds. The examples must not be in the index, and must hold 20 facts or
  /// more. One bad example fails the call.
  void fit_thresholds(const std::vector<Example>& examples, const Cancel* cancel = nullptr) {
    const auto raw = detail::to_c(examples);
    detail::call(relata_index_fit_thresholds, native_handle(), raw.data(), raw.size(),
                 detail::to_c(cancel));
  }

  /// An example replaces the one that had its id.
  Writes add(const std::vector<Example>& examples) {
    const auto raw = detail::to_c(examples);
    return write(relata_index_add, raw.data(), raw.size());
  }

  Writes relabel(const std::vector<Relabelling>& changes) {
    std::vector<RelataText> ids, labels;
    for (const Relabelling& change : changes) {
      ids.push_back(detail::to_c(change.id));
      labels.push_back(detail::to_c(change.label));
    }
    return write(relata_index_relabel, ids.data(), labels.data(), ids.size());
  }

  Writes erase(const std::vector<std::string_view>& ids) {
    const auto raw = detail::to_c(ids);
    return write(relata_index_delete, raw.data(), raw.size());
  }

  /// Catches up with the file's writer, and says whether there was anything new.
  bool refresh() {
    bool changed = false;
    detail::call(relata_index_refresh, native_handle(), &changed);
    return changed;
  }

  /// Copies the index's file to `path`, replacing any file there. It is safe beside any writer.
  void snapshot(const std::filesystem::path& path) const {
    detail::call(relata_index_snapshot, native_handle(), path.c_str(), path.native().size());
  }

  IndexInfo index_info() const {
    const auto raw = detail::fill<RelataIndexInfo>(relata_index_info, native_handle());
    return {raw.examples, raw.distinct, raw.corrections, raw.writable != 0};
  }

 private:
  explicit Index(RelataEngine* owned) noexcept : Engine(owned) {}
  explicit Index(Engine engine) noexcept : Engine(std::move(engine)) {}

  static RelataIndexOptions to_c(const IndexOptions& options) {
    RelataIndexOptions raw;
    relata_index_options_init(&raw, sizeof raw);
    raw.features = static_cast<uint32_t>(options.features);
    raw.hashes = options.hashes;
    raw.bands = options.bands;
    raw.neighbours = options.neighbours;
    raw.negative = detail::to_c(options.negative);
    return raw;
  }

  template <class Function, class... Arguments>
  Writes write(Function function, Arguments... arguments) {
    return Writes(detail::Written::adopt(
        detail::make<RelataWrites>(function, native_handle(), arguments...)));
  }
};

}  // namespace relata

// The engine that learns by storing examples.
#pragma once

#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "engine.hpp"

namespace relata {

/// What an index compares: relata's own features, or only the paper's.
enum class Features : uint32_t { rich = 0, paper = 1 };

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
